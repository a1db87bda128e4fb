// Goes through the files of a tree as git sees them.
#pragma once

#include "skipped_paths.hpp"

#include "support/fs/git_index.hpp"
#include "support/fs/glob.hpp"

#include <stop_token>

namespace belay::files {

struct walk_options {
    std::filesystem::path root;                 ///< A resolved folder.
    std::vector<std::string> patterns{};        ///< From the root. With none, all files match.
    std::vector<support::path_rules> exclude{}; ///< From the workspace.
    bool negated = false;                       ///< Gives the files that no pattern matches.
    bool include_ignored = false;
    bool include_links = false; ///< Symbolic links to files. Those to folders are never followed.
};

/// Gives regular files in the byte order of their paths, and leaves out `.git` and all that is
/// private. A tracked file is never ignored.
class tree_walk {
public:
    tree_walk(const scope& where, walk_options options, std::stop_token stop);

    /// The next absolute path. Nothing at the end, and once it is stopped.
    std::optional<std::string> next();

    const skipped_paths& skipped() const { return skipped_; }

private:
    struct child {
        std::string name; ///< A folder's ends in a slash, so that names sort as paths do.
        bool is_link = false;
    };

    /// A folder on the way to the current file.
    struct level {
        std::string path; ///< It ends in a slash.
        support::path_rules ignored{};
        bool is_checkout = false; ///< The rules of the folders above do not reach in.
        bool is_ignored = false;  ///< It was entered only for its tracked files.
        std::optional<support::git_index>
            index{}; ///< Of a checkout; read when a rule first matches.
        std::vector<child> waiting{};
    };

    void push(std::string path, bool has_git, bool has_gitignore);
    void enter(std::string path, bool is_ignored);
    bool is_tracked(std::string_view path, bool is_folder);
    bool is_ignored(std::string_view path, bool is_folder) const;
    bool is_excluded(std::string_view path, bool is_folder) const;
    bool is_wanted(std::string_view path, bool is_folder) const;
    bool leads_to_file(const std::string& link) const;

    const scope& where_;
    walk_options options_;
    std::stop_token stop_;
    std::size_t root_size_ = 0;
    std::vector<level> levels_;
    skipped_paths skipped_;
};

} // namespace belay::files
