// Character classes and scanning helpers for the credential finder.
#pragma once

#include "support/secrets/credentials.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace belay::support::credentials {

/// Sets of ASCII characters, to be joined with `|`.
namespace chars {

inline constexpr unsigned lower = 1, upper = 2, digit = 4, underscore = 8, hyphen = 16, dot = 32,
                          plus = 64, slash = 128, equals = 256, blank = 512, hex = 1024;
inline constexpr unsigned letter = lower | upper;
inline constexpr unsigned alphanumeric = letter | digit;
inline constexpr unsigned identifier = alphanumeric | underscore;
inline constexpr unsigned word = identifier | hyphen;
inline constexpr unsigned base64 = alphanumeric | plus | slash;

inline constexpr auto table = [] {
    std::array<std::uint16_t, 256> sets{};
    const auto add = [&](unsigned set, std::string_view members) {
        for (const char member : members)
            sets[static_cast<unsigned char>(member)] |= set;
    };
    add(lower, "abcdefghijklmnopqrstuvwxyz");
    add(upper, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    add(digit, "0123456789");
    add(hex, "0123456789abcdefABCDEF");
    add(underscore, "_");
    add(hyphen, "-");
    add(dot, ".");
    add(plus, "+");
    add(slash, "/");
    add(equals, "=");
    add(blank, " \t");
    return sets;
}();

} // namespace chars

inline bool is(unsigned set, char character) {
    return (chars::table[static_cast<unsigned char>(character)] & set) != 0;
}

/// The character there, or a line end outside the text (also at `0 - 1`).
inline char at(std::string_view text, std::size_t position) {
    return position < text.size() ? text[position] : '\n';
}

inline bool is_among(std::string_view members, char character) {
    return std::ranges::find(members, character) != members.end();
}

inline bool is_line_end(char character) {
    return character == '\n' || character == '\r';
}

/// The first position from here on that is not in the set.
inline std::size_t skip(unsigned set, std::string_view text, std::size_t position) {
    while (position < text.size() && is(set, text[position]))
        ++position;
    return position;
}

inline bool has_only(unsigned set, std::string_view text) {
    return skip(set, text, 0) == text.size();
}

inline std::size_t count(unsigned set, std::string_view text) {
    std::size_t found = 0;
    for (const char character : text)
        found += is(set, character) ? 1 : 0;
    return found;
}

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

/// Whether the character ends a URL or an unquoted word of a command line.
inline bool ends_argument(char character) {
    return static_cast<unsigned char>(character) <= ' ' || is_among("\"'`<>\\", character);
}

/// The part of this position's line that comes before it, up to `reach` bytes.
inline std::string_view line_up_to(std::string_view text, std::size_t position, std::size_t reach) {
    reach = std::min(position, reach);
    const std::string_view near = text.substr(position - reach, reach);
    return near.substr(near.rfind('\n') + 1);
}

inline bool is_upper_snake(std::string_view name) {
    return has_only(chars::upper | chars::digit | chars::underscore, name);
}

/// Lower-case letters, except perhaps the first.
inline bool is_plain_word(std::string_view text) {
    return text.empty() ||
           (is(chars::letter, text.front()) && has_only(chars::lower, text.substr(1)));
}

/// Tells random base64 from hashes in hexadecimal, camel case and paths. In it, 58% of the
/// characters are capitals, digits or pluses.
inline bool looks_random(std::string_view text) {
    return count(chars::upper | chars::digit | chars::plus, text) * 16 >= text.size() * 5 &&
           count(chars::lower, text) * 10 >= text.size() && count(chars::upper, text) > 0 &&
           !has_only(chars::hex, text);
}

} // namespace belay::support::credentials
