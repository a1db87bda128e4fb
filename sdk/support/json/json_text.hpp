// JSON to and from text.
#pragma once

#include "support/result.hpp"

#include <belay/json.hpp>

namespace belay::support {

/// How deep JSON from outside may nest.
inline constexpr std::size_t max_json_depth = 128;

result<json::value> parse_json(std::string_view text, std::size_t max_depth = max_json_depth);
result<json::object> parse_json_object(std::string_view text,
                                       std::size_t max_depth = max_json_depth);

/// Compact JSON. Unlike json::serialize it writes 1.5 as 1.5, always gives valid UTF-8, and
/// escapes every control character.
std::string to_json_text(const json::value& value);
std::string to_json_text(const json::object& object);

/// The same, indented for people.
std::string to_pretty_json(const json::value& value);

/// A string as it is, and any other value as JSON.
std::string as_text(const json::value& value);

/// Appends the text as a JSON string, with its quotes.
void append_json_string(std::string& out, std::string_view text);

/// Applies a JSON merge patch (RFC 7386).
void merge_patch(json::object& target, const json::object& patch);

} // namespace belay::support
