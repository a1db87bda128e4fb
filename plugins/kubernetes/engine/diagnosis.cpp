#include "engine/diagnosis.hpp"

#include "support/text/text.hpp"
#include "tools/scrub.hpp"

#include <fmt/format.h>

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_value_bytes = 2000;
constexpr std::size_t max_unexplained = 6;

} // namespace

std::optional<cause> parse_cause(std::string_view name) {
    const auto* const found = std::ranges::find(cause_names, name);
    if (found == cause_names.end())
        return std::nullopt;
    return static_cast<cause>(found - cause_names.begin());
}

std::set<cause> causes_between(cause first, cause last) {
    std::set<cause> causes;
    for (int index = static_cast<int>(first); index <= static_cast<int>(last); ++index)
        causes.insert(static_cast<cause>(index));
    return causes;
}

observation::observation(std::string object, std::string field, std::string_view value)
    : object(std::move(object)), field(std::move(field)),
      value(support::shorten(scrub_text(support::trim(value)), max_value_bytes)) {}

observation observe(const json::value& object, std::string_view path) {
    return {title_of(object), std::string(path), plain_text(scrubbed(value_at(object, path)))};
}

observation observe(const event& happened) {
    return {fmt::format("{}/{}", happened.kind, happened.name),
            fmt::format("event {} (x{}, last at {})", happened.reason, happened.count,
                        time_text(happened.time)),
            happened.message};
}

observation observe_condition(const json::value& object, std::string_view type) {
    const json::value& condition = condition_of(object, type);
    std::string value(condition.is_null() ? "not reported" : text_at(condition, "status"));
    for (const char* part : {"reason", "message"})
        if (!text_at(condition, part).empty())
            value.append(": ").append(text_at(condition, part));
    return {title_of(object), fmt::format("status.conditions[{}]", type), value};
}

json::array to_json(const evidence& seen) {
    json::array items;
    for (const observation& one : seen)
        items.emplace_back(
            json::object{{"object", one.object}, {"field", one.field}, {"value", one.value}});
    return items;
}

diagnosis diagnosis::found(cause which, evidence seen) {
    std::erase_if(seen, [](const observation& one) { return one.value.empty(); });
    return {.findings = {{which, std::move(seen)}}};
}

diagnosis diagnosis::doubt(std::set<cause> open, evidence why) {
    return {.open = std::move(open), .unexplained = std::move(why)};
}

const finding* diagnosis::find(cause which) const {
    const auto found = std::ranges::find(findings, which, &finding::cause);
    return found == findings.end() ? nullptr : &*found;
}

void diagnosis::merge(const diagnosis& other) {
    for (const finding& one : other.findings)
        if (!find(one.cause))
            findings.push_back(one);
    open.insert(other.open.begin(), other.open.end());
    for (const observation& one : other.unexplained)
        if (unexplained.size() < max_unexplained)
            unexplained.push_back(one);
}

judgement judge(const diagnosis& found, cause claimed) {
    const std::string_view claim = cause_name(claimed);
    if (const finding* held = found.find(claimed))
        return {outcome::confirmed, fmt::format("The evidence shows {}.", claim), held->seen};

    std::vector<std::string_view> shown;
    evidence seen = found.unexplained;
    for (const finding& other : found.findings) {
        shown.push_back(cause_name(other.cause));
        seen.insert(seen.end(), other.seen.begin(), other.seen.end());
    }
    const std::string instead =
        shown.empty() ? "" : fmt::format(" It shows {}.", fmt::join(shown, " and "));
    // Something that is broken is not healthy, whatever else is unknown.
    if (found.open.contains(claimed) && (claimed != cause::healthy || shown.empty()))
        return {
            outcome::inconclusive,
            fmt::format("What could be read neither shows {} nor rules it out.{}", claim, instead),
            std::move(seen)};
    return {outcome::refuted, fmt::format("The evidence does not show {}.{}", claim, instead),
            std::move(seen)};
}

} // namespace belay::kubernetes
