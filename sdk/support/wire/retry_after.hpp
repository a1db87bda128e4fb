// HTTP's Retry-After header.
#pragma once

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>

namespace belay::support {

/// The wait that a Retry-After value asks for: a number of seconds, or the time until an HTTP date.
/// Nothing if it is neither. The wait can be of any length, so the caller must bound it.
inline std::optional<std::chrono::duration<double>> parse_retry_after(std::string_view value) {
    using seconds = std::chrono::duration<double>;
    if (double number = 0; std::from_chars(value.begin(), value.end(), number).ec == std::errc())
        return std::isfinite(number) && number >= 0 ? std::optional(seconds(number)) : std::nullopt;
    if (std::tm date{}; ::strptime(std::string(value).c_str(), "%a, %d %b %Y %T GMT", &date))
        return seconds(std::max(0.0, std::difftime(::timegm(&date), std::time(nullptr))));
    return std::nullopt;
}

} // namespace belay::support
