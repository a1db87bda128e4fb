// ASCII classes and word lists.
#pragma once

#include "support/text/wildcard.hpp"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace belay::shell_guard {

using support::fits;

inline constexpr std::size_t npos = std::string_view::npos;

constexpr bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

constexpr bool is_lower(char letter) {
    return letter >= 'a' && letter <= 'z';
}

constexpr bool is_upper(char letter) {
    return letter >= 'A' && letter <= 'Z';
}

constexpr bool is_name_character(char letter) {
    return is_lower(letter) || is_upper(letter) || is_digit(letter) || letter == '_';
}

constexpr bool is_one_of(char letter, std::string_view set) {
    return std::ranges::find(set, letter) != set.end();
}

constexpr bool is_number(std::string_view text) {
    return !text.empty() && std::ranges::all_of(text, is_digit);
}

constexpr bool is_name(std::string_view text) {
    return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_name_character);
}

constexpr bool has(std::string_view text, std::string_view part) {
    return text.find(part) != npos;
}

constexpr bool has_any(std::string_view text, std::string_view letters) {
    return text.find_first_of(letters) != npos;
}

/// The letters, digits and underscores from `at` on.
constexpr std::string_view name_at(std::string_view text, std::size_t at) {
    text.remove_prefix(at);
    return {text.begin(), std::ranges::find_if_not(text, is_name_character)};
}

inline std::vector<std::string_view> split_words(std::string_view text) {
    constexpr std::string_view blanks = " \t\n";
    std::vector<std::string_view> words;
    for (std::size_t at = text.find_first_not_of(blanks); at != npos;) {
        const std::size_t end = text.find_first_of(blanks, at);
        words.push_back(text.substr(at, end - at));
        at = text.find_first_not_of(blanks, end);
    }
    return words;
}

/// Patterns, written with spaces between them. It points into that text.
class word_list {
public:
    word_list() = default;
    explicit word_list(std::string_view text) : patterns_(split_words(text)) {}

    bool covers(std::string_view text) const {
        return std::ranges::any_of(patterns_, [&](auto pattern) { return fits(text, pattern); });
    }
    const std::vector<std::string_view>& patterns() const { return patterns_; }

private:
    std::vector<std::string_view> patterns_;
};

} // namespace belay::shell_guard
