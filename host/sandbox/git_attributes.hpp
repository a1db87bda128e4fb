// Keeps the past versions of private files out of git's diffs, searches and archives.
#pragma once

#include "sandbox/folder_scan.hpp"
#include "sandbox/mount_layout.hpp"

namespace belay::sandbox {

/// Gives private files the attributes for that. `own_folder` is a place for the sandbox's own
/// files.
void hide_private_diffs(const folder_contents& found, const boundaries& limits,
                        const std::filesystem::path& own_folder, mount_layout& mounts,
                        sandbox_plan& plan);

} // namespace belay::sandbox
