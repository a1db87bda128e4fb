// What a confined child sees of the machine, as options for bubblewrap.
#pragma once

#include "sandbox/boundaries.hpp"
#include "sandbox/tripwire.hpp"
#include "support/result.hpp"

#include <belay/process.hpp>

namespace belay::sandbox {

/// The descriptor at which bubblewrap expects the first of a plan's `files`.
inline constexpr std::size_t first_plan_file = 6;

struct sandbox_plan {
    std::vector<std::string> options;
    std::vector<std::string> files; ///< The contents of the files that the options replace.
    std::vector<tripwire> tripwires;
    std::vector<std::filesystem::path> exposed_sockets;
};

/// Looks at the disk, and may take a while. Relative paths are taken from the workspace.
/// `search_path` is the child's PATH.
result<sandbox_plan> plan_sandbox(const sandbox_options& wanted, const boundaries& limits,
                                  std::string_view search_path);

} // namespace belay::sandbox
