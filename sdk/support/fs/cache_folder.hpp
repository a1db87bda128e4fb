// Where sandboxed commands keep their caches.
#pragma once

#include "support/fs/paths.hpp"
#include "support/fs/variable.hpp"

namespace belay::support {

/// It holds a folder for each workspace. Empty if the user has no cache folder.
inline std::filesystem::path workspace_caches() {
    std::filesystem::path root = variable("XDG_CACHE_HOME");
    if (!root.is_absolute())
        root = home_folder() / ".cache";
    const auto resolved = resolve_path(root);
    return root.is_absolute() && resolved ? *resolved / "belay/workspaces" : "";
}

} // namespace belay::support
