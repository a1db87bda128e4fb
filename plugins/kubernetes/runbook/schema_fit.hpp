// Cuts a runbook down to a user's own `output_schema`.
#pragma once

#include <belay/json.hpp>

#include <optional>

namespace belay::kubernetes {

/// The value with only the properties that the schema has, at any depth. A property or item that
/// has the wrong type or is not in its enum is left out, and a required one that is missing is null
/// if it may be. Nothing if the value cannot fit. The host still validates the result.
std::optional<json::value> fit_to_schema(const json::value& value, const json::value& schema);

/// Whether the schema's top level has this property.
bool has_property(const json::value& schema, std::string_view name);

} // namespace belay::kubernetes
