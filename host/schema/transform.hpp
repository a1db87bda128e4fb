// Rewrites schemas for display to a model. Each function takes a schema that compiles.
#pragma once

#include <belay/json.hpp>

namespace belay::schema {

/// Adds a base's keywords to a schema, and joins their `properties` and `required`. The schema's
/// own take precedence.
void merge_base(json::object& schema, const json::object& base);

/// The schema with each `$ref` replaced by its target, and no `$defs`. Recursion and runaway growth
/// are cut off with a looser schema, so the result is for showing and not for validating.
json::value inline_references(const json::value& schema);

/// The schema without its `readOnly` properties, at any depth, or their `required` entries.
json::value without_read_only(const json::value& schema);

/// The instance without the properties that the schema marks `readOnly`, at any depth.
json::value drop_read_only(const json::value& schema, json::value instance);

} // namespace belay::schema
