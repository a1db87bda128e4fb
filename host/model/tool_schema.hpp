// A tool's input schema as servers are given it. Inputs are validated against the original.
#pragma once

#include "model/conversation.hpp"

namespace belay::model {

/// Appends a sentence to the schema's description.
void add_note(json::object& schema, std::string_view note);

/// Folds `allOf`, `anyOf` and `oneOf` into an object's own keywords. The result may be looser.
void merge_branches(json::object& schema);

/// The schema as one object with `properties`: its references are inlined, and a union at its top
/// is merged.
json::object object_schema(const tool_offer& tool);

/// The same in the few keywords that every grammar compiler takes. Required properties come first.
json::object grammar_schema(const tool_offer& tool);

} // namespace belay::model
