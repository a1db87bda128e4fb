// Parses numbers in requests.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace belay::frontends {

/// None unless the whole text is a decimal number that fits.
template <class Integer>
std::optional<Integer> parse_number(std::string_view text) {
    Integer value{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

} // namespace belay::frontends
