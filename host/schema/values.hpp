// JSON values as JSON Schema sees them: 1.0 is an integer, and equal to 1.
#pragma once

#include <belay/json.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace belay::schema {

/// A set of JSON types.
using type_set = unsigned;
inline constexpr type_set any_type = 0x7F;

/// Empty for a word that names no type.
type_set parse_type(std::string_view name);
type_set type_of(const json::value& value);

/// "a string or null".
std::string describe_types(type_set types);

/// A short scalar as JSON, and anything else by its type and size.
std::string describe_value(const json::value& value);

/// Wide enough to hold every 64-bit integer exactly.
long double number_of(const json::value& number);

bool is_multiple(long double number, long double divisor);
std::size_t count_characters(std::string_view utf8);
bool equal(const json::value& left, const json::value& right);

/// The indices of two equal items, if there are any.
std::optional<std::pair<std::size_t, std::size_t>> find_repeat(const json::array& items,
                                                               std::int64_t& work_left);

} // namespace belay::schema
