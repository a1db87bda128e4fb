#include "analyze/argument.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <optional>

namespace belay::shell_guard {
namespace {

constexpr std::size_t max_brace_words = 256;
constexpr std::size_t max_brace_bytes = 4096;

struct brace_group {
    std::size_t open = 0;
    std::size_t close = 0;
};

/// An innermost pair of braces.
std::optional<brace_group> find_group(std::string_view text) {
    for (std::size_t close = text.find(mark::close); close != npos;
         close = text.find(mark::close, close + 1))
        if (const std::size_t open = text.rfind(mark::open, close); open != npos)
            return brace_group{open, close};
    return std::nullopt;
}

/// What a group's inside stands for. None for a range that is not of digits.
std::vector<std::string> choices_of(std::string_view inside) {
    std::vector<std::string> choices;
    if (is_one_of(mark::comma, inside)) {
        for (std::size_t at = 0; at <= inside.size(); at += choices.back().size() + 1)
            choices.emplace_back(inside.substr(at, inside.find(mark::comma, at) - at));
    } else if (const std::size_t dots = inside.find(".."); dots == npos) {
        choices.push_back('{' + std::string(inside) + '}');
    } else if (inside.find_first_not_of("0123456789.") == npos) {
        // The two ends are enough: the numbers between them get the same rating.
        choices.emplace_back(inside.substr(0, dots));
        choices.emplace_back(inside.substr(dots + 2, inside.find('.', dots + 2) - dots - 2));
    }
    return choices;
}

} // namespace

argument argument::from(std::size_t start) const {
    argument rest = *this;
    rest.text.erase(0, start);
    if (!is_literal())
        rest.known -= std::min(known, start);
    rest.may_vanish = false;
    return rest;
}

bool argument::may_fit(std::string_view pattern) const {
    if (is_literal())
        return fits(text, pattern);
    const std::size_t star = pattern.find('*');
    const std::size_t shared = std::min(known, star);
    return std::string_view(text).substr(0, shared) == pattern.substr(0, shared);
}

shape argument::as_value() const {
    const bool is_numeric = std::ranges::all_of(
        text, [](char letter) { return is_digit(letter) || letter == mark::hole; });
    const bool has_blanks = has_any(text, " \t\n");
    const bool has_wildcards = has_any(text, "*?[");
    const bool is_dashed = may_be_option || text.starts_with('-');
    return holds |
           shape{.may_be_text = !is_numeric,
                 .may_have_spaces = has_blanks || has_wildcards,
                 .may_start_with_dash = is_dashed,
                 .may_hold_options = has_wildcards ||
                                     (has_blanks && (has(text, "-") || holds.may_start_with_dash))};
}

argument unknown_argument(shape holds, std::string_view source) {
    return {.text = {mark::hole},
            .source = source,
            .known = 0,
            .holds = holds,
            .may_be_option = holds.may_start_with_dash,
            .may_split = true,
            .may_add_options = holds.may_start_with_dash};
}

void fill_in(argument& target, std::string_view placeholder, shape holds) {
    const std::size_t at = target.text.find(placeholder);
    if (at == npos)
        return;
    target.known = std::min(target.known, at);
    target.holds = target.holds | holds;
    target.may_be_option |= at == 0 && holds.may_start_with_dash;
    boost::replace_all(target.text, placeholder, std::string{mark::hole});
}

std::vector<std::string> expand_braces(const std::string& text) {
    if (text.size() > max_brace_bytes)
        return {};
    std::vector<std::string> done;
    std::vector<std::string> pending{text};
    while (!pending.empty()) {
        std::string next = std::move(pending.back());
        pending.pop_back();
        const std::optional<brace_group> group = find_group(next);
        if (!group) {
            // Bash reads `{a},b}` as the two words `a}` and `b`.
            if (is_one_of(mark::close, next) && is_one_of(mark::comma, text))
                return {};
            done.push_back(std::move(next));
            continue;
        }
        const std::size_t length = group->close - group->open + 1;
        const std::vector<std::string> choices =
            choices_of(std::string_view(next).substr(group->open + 1, length - 2));
        if (choices.empty() || done.size() + pending.size() + choices.size() > max_brace_words)
            return {};
        for (std::size_t index = choices.size(); index-- > 0;)
            pending.push_back(std::string(next).replace(group->open, length, choices[index]));
    }
    return done;
}

} // namespace belay::shell_guard
