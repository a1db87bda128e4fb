// What programs need in order to run, for a sandbox that sees little else.
#pragma once

#include <filesystem>
#include <vector>

namespace belay::sandbox {

/// The system's programs and libraries, their settings in /etc, and the toolchains on the search
/// path. The paths are absolute, but are not resolved and need not exist.
std::vector<std::filesystem::path> system_paths(std::string_view search_path,
                                                const std::filesystem::path& workspace);

} // namespace belay::sandbox
