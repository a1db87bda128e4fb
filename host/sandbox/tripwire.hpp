// Guards the protected paths that a mount cannot protect: missing paths and symbolic links. They
// are checked and restored after the command has run.
#pragma once

#include <filesystem>
#include <string>

namespace belay::sandbox {

struct tripwire {
    std::filesystem::path path; ///< Its parent folders are resolved.
    std::filesystem::path link; ///< The target, if `path` is a link; empty if it is absent.

    /// Puts things back as they were, once the command's processes are gone. What the command left
    /// there is renamed, not deleted. Gives a line that says so; empty if nothing had changed.
    std::string restore() const;
};

} // namespace belay::sandbox
