// What git gets in a sandbox that only reads: no program to run, and no private file to print.
#pragma once

#include "sandbox/folder_scan.hpp"
#include "sandbox/mount_layout.hpp"

namespace belay::sandbox {

/// Replaces the repositories' configs and indexes, and the user's config. Call it once all else is
/// shown or hidden.
void replace_git_files(const folder_contents& found, const std::filesystem::path& workspace,
                       bool has_network, mount_layout& mounts);

/// Gives private files attributes that keep their past versions out of diffs, searches and
/// archives. `own_folder` is a place for the sandbox's own files.
void hide_private_diffs(const boundaries& limits, const std::filesystem::path& own_folder,
                        mount_layout& mounts, sandbox_plan& plan);

} // namespace belay::sandbox
