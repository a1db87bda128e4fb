// The places that a deployment keeps its tools away from.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace belay::sandbox {

/// Every path is absolute and resolved, and need not exist.
struct boundaries {
    std::filesystem::path workspace;

    /// No tool may write these: manifests, plugins, hook settings, git's config and hooks.
    /// One may also be listed unresolved, so that the sandbox guards the links that lead to it.
    std::vector<std::filesystem::path> protected_paths;

    /// No tool should see into these: credentials and the state folder.
    std::vector<std::filesystem::path> private_paths;

    /// What plugins hide as well. Each is the text of a .gitignore file in the workspace.
    std::vector<std::string> hidden;

    /// The lists only grow, so this number changes whenever they do.
    std::size_t size() const { return protected_paths.size() + hidden.size(); }
};

/// The boundaries that hold for any manifest. Both arguments are resolved.
boundaries default_boundaries(const std::filesystem::path& workspace,
                              const std::filesystem::path& state_folder);

bool is_within_any(const std::filesystem::path& path,
                   const std::vector<std::filesystem::path>& folders);

/// Whether no tool may read at this resolved path: it is private, hidden or a credential file.
bool is_private(const boundaries& limits, const std::filesystem::path& path);

/// Whether no tool may write at this resolved path. Private paths are protected too, and so is
/// all under a `.git`, which only git has reason to write.
bool is_protected(const boundaries& limits, const std::filesystem::path& path);

} // namespace belay::sandbox
