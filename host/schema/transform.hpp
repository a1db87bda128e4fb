// Schemas as models are shown them. Each takes a schema that compiles.
#pragma once

#include <belay/json.hpp>

namespace belay::schema {

/// The schema with each `$ref` replaced by its target, and no `$defs`. Recursion and runaway growth
/// are cut off with a looser schema, so the result is for showing and not for validating.
json::value inline_references(const json::value& schema);

/// The schema less its `readOnly` properties, at any depth, and less their `required` entries.
json::value without_read_only(const json::value& schema);

/// The instance less the properties that the schema marks `readOnly`, at any depth.
json::value drop_read_only(const json::value& schema, json::value instance);

} // namespace belay::schema
