// What a person may approve: the loss of a few named files, or every command with a given prefix.
#pragma once

#include "analyze/parts.hpp"

namespace belay::shell_guard {

/// What a path, as a command gives it, leads to.
enum class path_kind { absent, file, folder, workspace, outside_workspace };

/// What the guard may ask about the place where a command would run.
struct workspace_probe {
    folder_probe may_hold_dashed_name;
    std::function<path_kind(const std::string&)> kind_of = [](const std::string&) {
        return path_kind::absent;
    };
    std::function<bool(const std::string&)> is_private = [](const std::string&) { return false; };

    /// Whether the path is an `.npmrc` of the workspace that holds no credential.
    std::function<bool(const std::string&)> is_plain_npm_config = [](const std::string&) {
        return false;
    };

    /// Raises the ratings of the parts that would run the project's code or show a private file,
    /// going by what is on the disk. True if one would show such a file.
    std::function<bool(std::vector<part>&)> inspect = [](std::vector<part>&) { return false; };
};

/// Whether the line's only destructive parts remove or restore workspace files that they name
/// explicitly.
bool loses_only_named_files(const std::vector<part>& parts, const workspace_probe& workspace);

/// The prefixes, such as "go test", of the parts that need approval. None if any such part would
/// do more than its prefix says, as `python -c`, a redirection and `git rebase --exec` do.
std::vector<std::string> approval_prefixes(const std::vector<part>& parts);

} // namespace belay::shell_guard
