// Finds git's files without running git, which would run a repository's own programs.
#pragma once

#include <filesystem>
#include <optional>

namespace belay::support {

struct git_checkout {
    std::filesystem::path root;          ///< The folder that holds `.git`.
    std::filesystem::path own_folder;    ///< Where HEAD is.
    std::filesystem::path common_folder; ///< Where info/exclude is. Linked worktrees share it.
};

/// The nearest checkout at or above an absolute folder.
std::optional<git_checkout> find_git_checkout(const std::filesystem::path& folder);

/// The git folder of that checkout, resolved, if it lies outside the workspace: as it does for a
/// subfolder, a linked worktree and a submodule. A `.git` file that points elsewhere gives none.
std::optional<std::filesystem::path> outside_git_folder(const std::filesystem::path& workspace);

} // namespace belay::support
