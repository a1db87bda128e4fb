// The runbook as people read it.
#pragma once

#include <belay/json.hpp>

namespace belay::kubernetes {

inline constexpr std::size_t max_other_findings_shown = 8;

/// What code wrote comes first, and all of the model's words under one heading of their own. No
/// text from a model or a cluster can add a heading or close a block.
std::string to_markdown(const json::value& runbook, bool no_model);

} // namespace belay::kubernetes
