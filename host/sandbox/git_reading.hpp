// What git gets in a sandbox that only reads: no program to run, and no false changes.
#pragma once

#include "sandbox/folder_scan.hpp"
#include "sandbox/mount_layout.hpp"

namespace belay::sandbox {

/// Replaces the repositories' configs and indexes, and the user's config. Call it once all else is
/// shown or hidden.
void replace_git_files(const folder_contents& found, const std::filesystem::path& workspace,
                       bool has_network, mount_layout& mounts);

} // namespace belay::sandbox
