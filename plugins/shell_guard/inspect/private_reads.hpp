// Finds the private files that a command line would open, for a shell that has no sandbox to hide
// them: by name, through a glob or a link, in a search, or by a name that the line computes.
#pragma once

#include "inspect/working_folders.hpp"

#include "support/secrets/private_files.hpp"

namespace belay::shell_guard {

struct private_places {
    const std::filesystem::path& workspace;
    const support::private_files& files;
    const std::vector<std::filesystem::path>& paths; ///< Such as ~/.ssh.
};

/// Rates the first such part `unknown`. False if there is none.
bool rate_private_reads(std::vector<part>& parts, const working_folders& folders,
                        const private_places& places);

} // namespace belay::shell_guard
