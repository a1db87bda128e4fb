// Finds a private file that another program's search would open, for tools with no sandbox.
#pragma once

#include "support/secrets/private_files.hpp"

namespace belay::support {

/// Which of the files below a folder a search opens.
struct search_scope {
    bool dot_files = false;
    bool ignored_files = false; ///< Those that a .gitignore matches.
    bool follows_links = false;

    /// Globs for a file's name. With none, any name is included.
    std::vector<std::string> include{};
    std::vector<std::string> exclude{};
    std::vector<std::string> exclude_folders{};

    /// Globs that include a file by its path from `base`, or from the root if it is not below that.
    std::vector<std::string> include_paths{};
    std::string base{};

    /// Adds one of ripgrep's globs: it excludes with a leading `!`, and otherwise includes files
    /// even if they are hidden or ignored.
    void add_ripgrep_glob(std::string_view glob);

    /// Adds grep's `--include` or `--exclude`. Call it in the order of the command line.
    void add_grep_glob(std::string_view glob, bool includes);

    /// The path is absolute.
    bool includes_file(std::string_view path) const;

    auto operator<=>(const search_scope&) const = default;
};

/// The first private file at or below an absolute path; empty if there is none. A tree that is too
/// large to look through is itself the answer.
std::string find_private_file(const std::filesystem::path& root, const search_scope& scope,
                              const private_files& files);

} // namespace belay::support
