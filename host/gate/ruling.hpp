// From a tool's risk, the hooks' answers and the permissions to one decision.
#pragma once

#include "manifest/manifest.hpp"

#include <span>

namespace belay::gate {

/// One answer of a PreToolUse hook.
struct hook_result {
    std::string plugin;
    std::optional<belay::decision> decision;
    std::optional<belay::risk> risk;
    std::string reason;
    bool rewrote = false;
    bool failed = false;

    /// The input was rewritten after this answer, so only its objections count.
    bool outdated = false;

    bool needs_network = false;
    bool approvable = false; ///< A person may approve what it rates `destructive`.
    std::vector<std::string> approval_scopes;
};

struct ruling {
    belay::decision decision = decision::deny;
    belay::risk risk = risk::unknown;
    std::string by;
    std::string reason;

    /// If the call runs, it may use the network: a person or the permissions consent.
    bool network = false;

    std::string answered_by{}; ///< The person who was asked, if the front end knows their name.
};

ruling rule(std::string_view tool, risk own_risk, std::span<const hook_result> hook_results,
            const manifest::permissions& permissions);

} // namespace belay::gate
