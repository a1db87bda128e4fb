#include "manifest/alert_prompt.hpp"

#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

namespace belay::manifest {
namespace {

constexpr std::size_t max_value_bytes = 1000;
constexpr std::size_t max_group_bytes = 8000;

std::string one_line(std::string_view text) {
    return support::printable_line(support::shorten(text, max_value_bytes));
}

/// Written as a JSON object, so that a value cannot be mistaken for another pair or for the
/// template's text.
std::string whole_group(const json::object& pairs) {
    json::object shown;
    std::size_t size = 0;
    for (const auto& pair : pairs) {
        if (size > max_group_bytes) {
            shown["…"] = fmt::format("{} more", pairs.size() - shown.size());
            break;
        }
        const std::string name = support::shorten(pair.key(), max_value_bytes);
        const std::string value = support::shorten(text_field(pairs, pair.key()), max_value_bytes);
        shown[name] = value;
        size += name.size() + value.size() + std::string_view(R"("":"",)").size();
    }
    return support::to_json_text(shown);
}

result<std::string> value_of(std::string_view placeholder, const json::object& alert) {
    if (placeholder == "startsAt" || placeholder == "fingerprint" || placeholder == "generatorURL")
        return one_line(text_field(alert, placeholder));
    const std::string_view group = placeholder.substr(0, placeholder.find('.'));
    if (group != "labels" && group != "annotations")
        return fail("there is no placeholder \"{}\"; there are labels, labels.NAME, annotations, "
                    "annotations.NAME, startsAt, fingerprint and generatorURL",
                    support::shorten(placeholder, 100));
    const json::object& pairs = object_field(alert, group);
    return group == placeholder ? whole_group(pairs)
                                : one_line(text_field(pairs, placeholder.substr(group.size() + 1)));
}

} // namespace

result<std::string> fill_alert_prompt(std::string_view pattern, const json::object& alert) {
    std::string prompt;
    for (std::size_t open = 0; (open = pattern.find("{{")) != pattern.npos;) {
        const std::size_t close = pattern.find("}}", open);
        if (close == pattern.npos)
            return failure{"a {{ has no }}"};
        const auto value =
            value_of(support::trim(pattern.substr(open + 2, close - open - 2)), alert);
        if (!value)
            return value.error();
        prompt.append(pattern.substr(0, open)).append(*value);
        pattern.remove_prefix(close + 2);
    }
    return prompt.append(pattern);
}

} // namespace belay::manifest
