// Corrects a model's tool input where the schema allows only one interpretation.
#pragma once

#include "schema/graph.hpp"

namespace belay::schema {

/// Corrects a quoted number, boolean, list or object, null for an optional property, and a property
/// that `x-ignore` names. Other valid values are unchanged.
void coerce(const node& schema, json::value& value);

/// Adds the `default` of each absent property, at any depth. False if there was none to add.
bool add_defaults(const node& schema, json::value& value);

} // namespace belay::schema
