// A tool's input schema as servers are given it. Inputs are validated against the original.
#pragma once

#include "model/conversation.hpp"

namespace belay::model {

/// The schema as one object with `properties`: its references are inlined, and a union at its top
/// is merged.
json::object object_schema(const tool_offer& tool);

/// The same in the few keywords that every grammar compiler takes. Required properties come first.
json::object grammar_schema(const tool_offer& tool);

} // namespace belay::model
