// Asks plugins which alerts have one cause, before any of them gets a session.
#pragma once

#include "runtime/deployment.hpp"

namespace belay::runtime {

struct alert_groups {
    std::string by;  ///< The hook that gave them.
    std::string own; ///< Empty if the alert shares no diagnosis.
    std::vector<std::string> covered;
};

/// The first `group` that a UserPromptSubmit hook with `can_group` gives this prompt in a dry run,
/// and what that `covers`. Fails if a hook did, unless the manifest ignores its failures.
task<result<alert_groups>> find_groups(deployment& deployed, std::string prompt,
                                       std::stop_token stop);

} // namespace belay::runtime
