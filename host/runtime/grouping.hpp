// Asks plugins which alerts have one cause, before any of them gets a session.
#pragma once

#include "runtime/deployment.hpp"

namespace belay::runtime {

/// The first `group` that a UserPromptSubmit hook with `can_group` gives this prompt, in a dry run.
/// Empty if there is none, and null if a hook failed and no other gave one.
task<std::optional<std::string>> find_group(deployment& deployed, std::string prompt,
                                            std::stop_token stop);

} // namespace belay::runtime
