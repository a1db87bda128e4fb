// Keeps git from adding or stashing what the sandbox shows in place of a credential file.
#pragma once

#include "sandbox/mount_layout.hpp"

namespace belay::sandbox {

/// Adds the untracked files to their repositories' `info/exclude`, as the sandbox shows it.
void exclude_from_git(const std::vector<std::filesystem::path>& files, mount_layout& mounts);

} // namespace belay::sandbox
