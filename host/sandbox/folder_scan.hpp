// What a folder holds that the sandbox must protect or hide.
#pragma once

#include "sandbox/boundaries.hpp"
#include "support/result.hpp"

#include <algorithm>
#include <span>

namespace belay::sandbox {

struct folder_contents {
    std::vector<std::filesystem::path> repositories; ///< The folders that have a `.git`.
    std::vector<std::filesystem::path> credentials;  ///< Files with a credential's name.
    std::vector<std::filesystem::path> hidden;       ///< What plugins hide.
    std::vector<std::filesystem::path> npm_configs; ///< Those with no credential, outside packages.

    /// Those that get mounts of their own: bubblewrap's start-up time is quadratic in their number.
    std::span<const std::filesystem::path> nearest_repositories() const {
        return std::span(repositories).first(std::min<std::size_t>(repositories.size(), 64));
    }
};

/// Adds what is at or below `root`, nearest first. Fails past 200,000 folders, not counting
/// installed packages. Credential files are looked for in those only `with_packages`: one that is
/// hidden there would keep a package manager from replacing the package.
result<void> scan_folder(const std::filesystem::path& root, const boundaries& limits,
                         bool with_packages, folder_contents& found);

} // namespace belay::sandbox
