// The files that a part of a command line reads, as paths and the search that is made below them.
#pragma once

#include "analyze/parts.hpp"
#include "inspect/pathspecs.hpp"

#include "support/secrets/private_search.hpp"

namespace belay::shell_guard {

struct file_set {
    std::vector<named_path> paths{}; ///< Names and globs.
    search_depth depth = search_depth::none;
    support::search_scope scope{};
    bool defaults_to_folder = false; ///< If no path exists, the working folder is searched.
    bool globs_dot_files = false;
    pathspecs tracked{}; ///< Narrows a search of tracked files.
};

/// A name that the line computes stands for any file below the working folder, unless it comes
/// from `find` or from the line's own assignments.
std::vector<file_set> files_read_by(const std::vector<part>& parts, std::size_t index);

/// The absolute paths that a name or a glob may stand for in this folder.
std::vector<std::filesystem::path>
expand_path(const named_path& path, const std::filesystem::path& folder, bool globs_dot_files);

} // namespace belay::shell_guard
