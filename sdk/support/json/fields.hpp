// Readers for JSON that cannot be trusted: a field that is absent or of another type reads as
// empty. <belay/json.hpp> has those for text, objects and arrays.
#pragma once

#include <belay/json.hpp>

#include <cstdint>
#include <optional>

namespace belay {

/// The field, or null.
const json::value& any_field(const json::object& object, std::string_view key);

/// Whether the field is `true`.
bool flag_field(const json::object& object, std::string_view key);

/// The field if it is a number and not negative. It is capped, so that sums cannot overflow.
std::optional<double> amount_field(const json::object& object, std::string_view key);

/// The same, without its fraction.
std::int64_t count_field(const json::object& object, std::string_view key,
                         std::int64_t fallback = 0);
std::size_t size_field(const json::object& object, std::string_view key, std::size_t fallback);

/// The value at a dotted path such as "status.phase", or null.
const json::value& value_at(const json::value& root, std::string_view path);
std::string_view text_at(const json::value& root, std::string_view path);
const json::array& list_at(const json::value& root, std::string_view path);
const json::object& map_at(const json::value& root, std::string_view path);

} // namespace belay
