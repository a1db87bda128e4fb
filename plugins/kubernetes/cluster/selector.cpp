#include "cluster/selector.hpp"

#include "cluster/object.hpp"

#include <re2/re2.h>

namespace belay::kubernetes {
namespace {

bool fulfils(const json::object& labels, const json::value& requirement) {
    const std::string_view operation = text_at(requirement, "operator");
    const json::value* label = labels.if_contains(text_at(requirement, "key"));
    if (operation == "Exists" || operation == "DoesNotExist")
        return (label != nullptr) == (operation == "Exists");
    const json::array& values = list_at(requirement, "values");
    const bool listed = label && std::ranges::find(values, *label) != values.end();
    return listed == (operation == "In");
}

json::array words_of(const std::string& list) {
    static const RE2 next_word(R"(([\w.-]+))");
    json::array words;
    re2::StringPiece rest(list);
    for (std::string word; RE2::FindAndConsume(&rest, next_word, &word);)
        words.emplace_back(word);
    if (words.empty())
        words.emplace_back("");
    return words;
}

} // namespace

bool has_labels(const json::object& labels, const json::object& wanted) {
    return std::ranges::all_of(wanted, [&](const json::key_value_pair& pair) {
        const json::value* label = labels.if_contains(pair.key());
        return label && *label == pair.value();
    });
}

bool selects(const json::value& selector, const json::object& labels) {
    return has_labels(labels, map_at(selector, "matchLabels")) &&
           std::ranges::all_of(list_at(selector, "matchExpressions"),
                               [&](const json::value& item) { return fulfils(labels, item); });
}

result<json::value> parse_selector(std::string_view text) {
    static const RE2 requirement(
        R"(\s*(!?)([\w./-]+)\s*(?:(==?|!=|in\b|notin\b)\s*(\([^()]*\)|[\w.-]*))?\s*(?:,|$))");
    json::array requirements;
    for (re2::StringPiece rest(text.data(), text.size()); !rest.empty();) {
        std::string negated, key, sign, values;
        if (!RE2::Consume(&rest, requirement, &negated, &key, &sign, &values))
            return fail("\"{}\" is not a label selector. Write one such as app=web,tier!=db.",
                        text);
        const char* presence = negated.empty() ? "Exists" : "DoesNotExist";
        const char* membership = sign == "!=" || sign == "notin" ? "NotIn" : "In";
        requirements.emplace_back(json::object{{"key", key},
                                               {"operator", sign.empty() ? presence : membership},
                                               {"values", words_of(values)}});
    }
    return json::value(json::object{{"matchExpressions", std::move(requirements)}});
}

std::string labels_text(const json::object& labels) {
    std::string text;
    for (const json::key_value_pair& label : labels)
        text += fmt::format("{}{}={}", text.empty() ? "" : ",", std::string_view(label.key()),
                            plain_text(label.value()));
    return text;
}

} // namespace belay::kubernetes
