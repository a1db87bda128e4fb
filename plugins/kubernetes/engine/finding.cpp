#include "engine/finding.hpp"

#include "cluster/kinds.hpp"
#include "support/text/text.hpp"
#include "tools/scrub.hpp"

#include <fmt/format.h>

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_value_bytes = 2000;
constexpr std::size_t max_unexplained = 6;
constexpr std::size_t max_listed_affects = 30;

/// A wrapped error has its reason at the end, so a long text loses its middle.
std::string elide_middle(std::string text) {
    if (text.size() <= max_value_bytes)
        return text;
    const std::size_t tail = support::utf8_prefix(text, text.size() - max_value_bytes / 2).size();
    return support::shorten(text, max_value_bytes / 2) + text.substr(tail);
}

void append_some(evidence& kept, const evidence& more) {
    for (const observation& one : more)
        if (kept.size() < max_unexplained)
            kept.push_back(one);
}

json::array steps_json(const std::vector<step>& steps) {
    json::array items;
    for (const step& one : steps) {
        json::object item{{"description", one.description}};
        if (!one.command.empty())
            item["command"] = one.command;
        items.emplace_back(std::move(item));
    }
    return items;
}

} // namespace

target target_of(const json::value& object) {
    std::string kind(text_at(object, "kind"));
    // Knative's Service is not the built-in one, and kubectl needs its group to tell them apart.
    const std::string_view version = text_at(object, "apiVersion");
    if (const std::string_view group = version.substr(0, version.find('/'));
        is_custom_group(group) && type_named(built_in_types(), kind))
        kind.append(".").append(group);
    return {std::move(kind), std::string(text_at(object, "metadata.namespace")),
            std::string(name_of(object))};
}

observation::observation(std::string object, std::string field, std::string_view value)
    : object(std::move(object)), field(std::move(field)),
      value(elide_middle(scrub_text(support::trim(value)))) {}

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
    if (const auto since = time_at(condition, "lastTransitionTime"))
        value.append(" since ").append(time_text(*since));
    for (const char* part : {"reason", "message"})
        if (!text_at(condition, part).empty())
            value.append(": ").append(text_at(condition, part));
    const char* holder = list_at(object, "status.parents").empty() ? "status" : "status.parents[]";
    return {title_of(object), fmt::format("{}.conditions[{}]", holder, type), value};
}

finding make_finding(const json::value& subject, cause which, std::string_view subcause,
                     evidence seen) {
    std::erase_if(seen, [](const observation& one) { return one.value.empty(); });
    return {.subject = target_of(subject),
            .cause = which,
            .subcause = std::string(subcause),
            .seen = std::move(seen)};
}

diagnosis diagnosis::of(finding found, cause_set ruled_out) {
    diagnosis made{.ruled_out = ruled_out};
    made.findings.push_back(std::move(found));
    return made;
}

diagnosis diagnosis::inconclusive(evidence unexplained, cause_set ruled_out) {
    std::erase_if(unexplained, [](const observation& one) { return one.value.empty(); });
    return {.ruled_out = ruled_out, .unexplained = std::move(unexplained)};
}

const finding* diagnosis::find(cause which) const {
    const auto found = std::ranges::find(findings, which, &finding::cause);
    return found == findings.end() ? nullptr : &*found;
}

bool diagnosis::is_healthy() const {
    return looks_healthy && !unhealthy && !has_problems() && gaps.empty();
}

void diagnosis::add(finding found) {
    const auto same = std::ranges::find_if(
        findings, [&](const finding& kept) { return is_same_fault(kept, found); });
    if (same == findings.end())
        findings.push_back(std::move(found));
    else
        merge_into(*same, std::move(found));
}

void diagnosis::merge(const diagnosis& other) {
    for (const finding& one : other.findings)
        add(one);
    append_some(unexplained, other.unexplained);
    append_some(gaps, other.gaps);
    unhealthy |= other.unhealthy;
    depends_on.insert(depends_on.end(), other.depends_on.begin(), other.depends_on.end());
    used_addresses.insert(other.used_addresses.begin(), other.used_addresses.end());
}

bool is_same_fault(const finding& left, const finding& right) {
    return left.cause == right.cause && left.subject == right.subject &&
           left.address == right.address &&
           (left.subcause == right.subcause || left.subcause.empty() || right.subcause.empty());
}

void merge_into(finding& kept, finding other) {
    const auto quality = [](const finding& one) {
        return std::tuple(!one.subcause.empty(), one.is_symptom, one.is_incident(),
                          one.seen.size());
    };
    if (quality(other) > quality(kept)) {
        std::swap(kept, other);
        std::swap(kept.affects, other.affects);
    }
    kept.harm = std::max(kept.harm, other.harm);
    std::ranges::move(other.affects, std::back_inserter(kept.affects));
    for (target& dependency : other.depends_on)
        if (std::ranges::find(kept.depends_on, dependency) == kept.depends_on.end())
            kept.depends_on.push_back(std::move(dependency));
}

json::array to_json(const evidence& seen) {
    json::array items;
    for (const observation& one : seen)
        items.emplace_back(
            json::object{{"object", one.object}, {"field", one.field}, {"value", one.value}});
    return items;
}

json::object to_json(const target& object) {
    return {{"kind", object.kind}, {"namespace", object.ns}, {"name", object.name}};
}

json::object to_json(const finding& found) {
    json::object item = to_json(found.subject);
    item["cause"] = cause_name(found.cause);
    if (!found.subcause.empty())
        item["subcause"] = found.subcause;
    item["summary"] = found.summary;
    item["evidence"] = to_json(found.seen);
    json::array& affects = item["affects"].emplace_array();
    for (const target& victim : found.affects)
        if (affects.size() < max_listed_affects)
            affects.emplace_back(to_json(victim));
    if (found.affects.size() > max_listed_affects)
        item["affects_count"] = found.affects.size();
    item["steps"] = steps_json(found.steps);
    item["verify"] = steps_json(found.verify);
    item["rollback"] = steps_json(found.rollback);
    item["fix_tested"] = found.fix_tested;
    return item;
}

} // namespace belay::kubernetes
