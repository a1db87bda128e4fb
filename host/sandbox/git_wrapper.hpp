// Guards git where only a part of the checkout can be written. Git would skip the other files, move
// HEAD and exit with 0, and the next `git commit -a` would undo the changes that it skipped.
#pragma once

#include "sandbox/mount_layout.hpp"

namespace belay::sandbox {

/// Mounts a script over the executables of each installed git, so that it runs however git is
/// found, also by git itself. The script refuses the commands that could update read-only files,
/// and passes the others to the executable, which moves into `own_folder`.
void wrap_git_programs(std::string_view search_path, const std::filesystem::path& own_folder,
                       mount_layout& mounts);

} // namespace belay::sandbox
