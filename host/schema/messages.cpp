#include "schema/messages.hpp"

#include "schema/pointer.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace belay::schema::messages {
namespace {

constexpr std::size_t longest_list = 24;

std::string quote(std::string_view name) {
    return support::to_json_text(json::value(support::shorten(name, 120)));
}

std::string join(std::span<const std::string> words) {
    const auto shown = words.first(std::min(words.size(), longest_list));
    return fmt::format("{}{}", fmt::join(shown, ", "), shown.size() < words.size() ? ", …" : "");
}

/// The values that the branches list, or none unless each has such a list.
std::vector<json::value> listed_by_all(std::span<const node* const> branches) {
    std::vector<json::value> allowed;
    for (const node* branch : branches) {
        const std::vector<const node*> bases = with_bases(*branch);
        const auto lister = std::ranges::find_if(
            bases, [](const node* base) { return !base->listed_values().empty(); });
        if (lister == bases.end())
            return {};
        std::ranges::copy((*lister)->listed_values(), std::back_inserter(allowed));
    }
    return allowed;
}

/// The violation of a value whose tag is that of no branch.
std::optional<violation> unknown_tag(std::span<const node* const> branches, const json::value& got,
                                     const std::string& pointer) {
    std::vector<json::value> allowed;
    std::string_view name;
    for (const node* branch : branches) {
        const std::optional<tag> wrong = contradicted_tag(*branch, got);
        if (!wrong || (!allowed.empty() && wrong->name != name))
            return std::nullopt;
        name = wrong->name;
        allowed.push_back(*wrong->allowed);
    }
    return violation{child_pointer(pointer, name), not_listed(allowed, got.at(name))};
}

/// Smaller is closer. A deeper error means that the outer shape was right.
std::pair<std::size_t, std::size_t> distance(const std::vector<violation>& violations,
                                             const std::string& pointer) {
    const auto outer = std::ranges::count_if(violations, [&](const violation& found) {
        return found.pointer == pointer ||
               (parent_pointer(found.pointer) == pointer && found.is_unknown_property);
    });
    return {outer, violations.size()};
}

std::vector<violation> closest_of(std::span<const node* const> branches, const std::string& pointer,
                                  const branch_checker& check) {
    std::vector<violation> best = check(*branches.front());
    bool is_tied = false;
    for (const node* branch : branches.subspan(1)) {
        std::vector<violation> found = check(*branch);
        if (found.size() == 1 && best.size() == 1 && found[0].pointer == best[0].pointer) {
            if (best[0].message.size() < 400 && found[0].message != best[0].message)
                best[0].message += "; or " + found[0].message;
            is_tied = true;
        } else if (distance(found, pointer) < distance(best, pointer)) {
            best = std::move(found);
            is_tied = false;
        }
    }
    constexpr std::string_view remark = " (going by the closest of the allowed forms)";
    if (branches.size() > 1 && !is_tied && !best.empty() && !best[0].message.ends_with(remark))
        best[0].message += remark;
    return best;
}

} // namespace

std::string wrong_type(type_set expected, const json::value& got) {
    const std::string text = describe_value(got);
    return fmt::format("expected {}, got {}{}", describe_types(expected),
                       text.starts_with('"') ? "the string " : "", text);
}

std::string not_listed(std::span<const json::value> allowed, const json::value& got) {
    if (allowed.empty())
        return wrong_type(0, got);
    std::vector<std::string> shown;
    std::vector<std::string> words;
    for (const json::value& value : allowed) {
        shown.push_back(support::shorten(support::to_json_text(value), 120));
        if (value.is_string())
            words.emplace_back(value.get_string());
    }
    std::string text = fmt::format("expected {}{}, got {}", allowed.size() > 1 ? "one of " : "",
                                   join(shown), describe_value(got));
    if (got.is_string() && words.size() > 1)
        text += fmt::format("; the nearest is {}",
                            quote(support::nearest_word(got.get_string(), words)));
    return text;
}

std::string out_of_bounds(const number_bound& bound, const json::value& got) {
    const char* inclusive = bound.is_upper ? "at most" : "at least";
    const char* exclusive = bound.is_upper ? "less than" : "more than";
    return fmt::format("expected {} {}, got {}", bound.is_exclusive ? exclusive : inclusive,
                       describe_value(*bound.limit), describe_value(got));
}

std::string wrong_count(const count_range& expected, std::size_t got, std::string_view what) {
    const bool too_few = got < expected.min;
    return fmt::format("expected {} {} {}, got {}", too_few ? "at least" : "at most",
                       too_few ? expected.min : expected.max, what, got);
}

std::string ruled_out(const node& negated, const json::value& got) {
    return fmt::format("expected a value that does not fit {}, got {}",
                       support::shorten(support::to_json_text(*negated.source), 200),
                       describe_value(got));
}

std::string missing_property(const node& object, std::string_view name) {
    const node* property = object.property(name);
    const type_set types = property ? possible_types(*property) : any_type;
    return fmt::format("missing the required property {}{}", quote(name),
                       types == any_type ? "" : " (" + describe_types(types) + ")");
}

std::string unknown_property(const node& object, const json::object& got, std::string_view name) {
    std::vector<std::string> known;
    // Only `unevaluatedProperties` sees the properties of other schemas.
    for (const node* part :
         object.additional_properties ? std::vector{&object} : with_parts(object))
        for (const auto& [other, property] : part->properties)
            if (property->types != 0 && other != name)
                known.emplace_back(other);
    std::ranges::sort(known);
    known.erase(std::unique(known.begin(), known.end()), known.end());

    std::string text = "unknown property " + quote(name);
    if (!known.empty()) {
        const std::string nearest = support::nearest_word(name, known);
        const bool is_extra = got.contains(nearest) && support::edit_distance(name, nearest) > 2;
        text += is_extra ? "; leave it out" : "; the nearest is " + quote(nearest);
        text += fmt::format(" (valid: {})", join(known));
    }
    for (const auto& allowed : object.pattern_properties)
        text += fmt::format("; names that match {} are valid", allowed.first.expression());
    return text;
}

std::vector<violation> no_branch_fits(std::span<const node* const> branches, const json::value& got,
                                      const std::string& pointer, const branch_checker& check) {
    std::vector<const node*> candidates;
    type_set types = 0;
    for (const node* branch : branches) {
        types |= possible_types(*branch);
        if ((possible_types(*branch) & type_of(got)) != 0)
            candidates.push_back(branch);
    }
    if (candidates.empty())
        return {{pointer, wrong_type(types, got)}};
    if (const std::vector<json::value> allowed = listed_by_all(candidates);
        !allowed.empty() && std::ranges::count(allowed, got) == 0)
        return {{pointer, not_listed(allowed, got)}};
    if (const std::optional<violation> unknown = unknown_tag(candidates, got, pointer))
        return {*unknown};

    std::vector<const node*> tagged = candidates;
    std::erase_if(tagged, [&](const node* one) { return contradicted_tag(*one, got).has_value(); });
    return closest_of(tagged.empty() ? candidates : tagged, pointer, check);
}

} // namespace belay::schema::messages
