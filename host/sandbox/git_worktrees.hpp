// Git prunes a linked worktree whose `.git` file it cannot find.
#pragma once

#include "sandbox/mount_layout.hpp"

namespace belay::sandbox {

/// Keeps git from pruning the repository's worktrees that exist but are not shown. Call it once
/// all else is shown or hidden.
void keep_hidden_worktrees(const std::filesystem::path& repository, mount_layout& mounts);

} // namespace belay::sandbox
