// When two merge patches to a plugin's state, made from the same state, can both be applied.
#pragma once

#include <belay/json.hpp>

namespace belay::gate {

/// Whether the patch only sets booleans and removes keys. Parallel calls can make the same such
/// change safely. Two that write the same number may each have incremented a counter, which would
/// lose an update.
bool sets_only_flags(const json::object& patch);

/// Whether applying one patch after the other would discard a part of the first.
bool patches_conflict(const json::object& first, const json::object& second);

} // namespace belay::gate
