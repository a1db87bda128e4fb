// A command's environment variables, and the caches that they point to.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace belay::shell {

using variables = std::map<std::string, std::string>;

/// Those of Belay's own variables that a command gets: the ones on the allow-list, unless they
/// hold a password, and the ones that match one of the operator's globs.
variables inherited_variables(const std::vector<std::string>& globs);

/// Removes the entries of PATH, LD_LIBRARY_PATH, PYTHONPATH and their like through which a program
/// would load a repository's code unasked: the relative and the empty ones, and those in the
/// workspace. PATH keeps the last kind, so that `which` is right; the guard rates their programs.
void drop_project_search_paths(variables& env, const std::filesystem::path& workspace);

/// Adds settings that keep git from taking locks and running a repository's hooks or monitor.
void make_git_passive(variables& env);

/// Each workspace has its own, so that what one project's code leaves there reaches neither the
/// user's caches nor another project. Empty if the user has no cache folder.
std::filesystem::path cache_folder_of(const std::filesystem::path& workspace);

/// False if the folder cannot be made.
bool make_cache_folder(const std::filesystem::path& folder);

/// Points compilers and package managers at the folder.
variables cache_variables(const std::filesystem::path& folder);

} // namespace belay::shell
