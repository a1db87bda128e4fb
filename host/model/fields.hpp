// Small tools for JSON that a server wrote, in which any field may be absent or of any type.
#pragma once

#include <belay/json.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

namespace belay::model {

/// The field if it is a number and not negative. It is capped, so that sums cannot overflow.
inline std::optional<double> amount_field(const json::object& object, std::string_view key) {
    constexpr double largest = 1e12;
    const json::value* value = object.if_contains(key);
    const double amount = value && value->is_number() ? value->to_number<double>() : -1;
    if (amount < 0 || std::isnan(amount)) // Boost.JSON 1.81 reads 0e999 as NaN.
        return std::nullopt;
    return std::min(amount, largest);
}

inline std::int64_t count_field(const json::object& object, std::string_view key,
                                std::int64_t fallback = 0) {
    const auto amount = amount_field(object, key);
    return amount ? static_cast<std::int64_t>(*amount) : fallback;
}

inline bool flag_field(const json::object& object, std::string_view key) {
    const json::value* value = object.if_contains(key);
    return value && *value == true;
}

/// Appends to a string field, which need not exist yet.
inline void extend_field(json::object& object, std::string_view key, std::string_view text) {
    json::value& field = object[key];
    (field.is_string() ? field.get_string() : field.emplace_string()).append(text);
}

/// Sixteen hex digits (FNV-1a) that are the same in every build, as journals need.
inline std::string fingerprint(std::string_view text) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const unsigned char byte : text)
        hash = (hash ^ byte) * 0x100000001b3;
    return fmt::format("{:016x}", hash);
}

} // namespace belay::model
