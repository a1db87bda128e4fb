// What a confined child sees of the machine, as options for bubblewrap.
#pragma once

#include "sandbox/boundaries.hpp"
#include "sandbox/tripwire.hpp"
#include "support/result.hpp"

#include <belay/process.hpp>

namespace belay::sandbox {

struct sandbox_plan {
    std::vector<std::string> options;
    std::vector<tripwire> tripwires;

    /// A socket is exposed. A filter cannot tell one path from another, so mounts hide the rest.
    bool allows_unix_sockets = false;
};

/// Looks at the disk, and may take a while. Relative paths are taken from the workspace.
result<sandbox_plan> plan_sandbox(const sandbox_options& wanted, const boundaries& limits);

} // namespace belay::sandbox
