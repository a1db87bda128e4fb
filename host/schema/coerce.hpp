// Tool inputs as models send them, read the way that their schema leaves open.
#pragma once

#include "schema/graph.hpp"

namespace belay::schema {

/// Mends what can only be meant one way: a number, boolean, list or object in quotes, null for an
/// optional property, and a property that `x-ignore` names. It changes no valid value otherwise.
void coerce(const node& schema, json::value& value);

/// Adds the `default` of each absent property, at any depth. False if there was none to add.
bool add_defaults(const node& schema, json::value& value);

} // namespace belay::schema
