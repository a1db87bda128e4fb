// The files through which a repository makes git run programs.
#pragma once

#include <filesystem>
#include <vector>

namespace belay::sandbox {

/// For the repository at `folder`, with its worktrees and submodules: config, hooks, pointer files
/// such as `commondir`, included configs and `core.hooksPath`. The paths need not exist, and are
/// not resolved. Empty if there is no repository.
std::vector<std::filesystem::path> git_controls(const std::filesystem::path& folder);

/// The config files among them.
std::vector<std::filesystem::path> git_configs(const std::filesystem::path& folder);

} // namespace belay::sandbox
