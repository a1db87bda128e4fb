// The headers of a server's reply.
#pragma once

#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <string>

namespace belay::model {

using header_map = std::map<std::string, std::string>;

/// Empty if there is none.
inline std::string header(const header_map& headers, const std::string& name) {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
}

/// The number that the text starts with, if it is finite and not negative.
inline std::optional<double> leading_number(std::string_view text) {
    double number = 0;
    const bool read = std::from_chars(text.begin(), text.end(), number).ec == std::errc();
    return read && std::isfinite(number) && number >= 0 ? std::optional(number) : std::nullopt;
}

} // namespace belay::model
