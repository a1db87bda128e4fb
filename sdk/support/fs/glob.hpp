// Wildcards over relative paths, and lists of them in the manner of .gitignore.
#pragma once

#include "support/result.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace belay::support {

/// `*`, `?` and `[a-z]` match within one name, `**` as a whole name matches any number of folders,
/// and a backslash quotes. No pattern takes exponential time.
bool glob_matches(std::string_view pattern, std::string_view path);

/// False if nothing below `folder` can match.
bool glob_reaches_below(std::string_view pattern, std::string_view folder);

/// The patterns that `{a,b}` stands for. Fails past 256 of them.
result<std::vector<std::string>> expand_braces(std::string_view pattern);

/// The rules of a .gitignore file. Paths are relative to that file's folder.
class path_rules {
public:
    explicit path_rules(std::string_view text = {});

    bool empty() const { return rules_.empty(); }

    /// What the last matching line says: true for a plain one, false for one with `!`.
    std::optional<bool> judge(std::string_view path, bool is_folder) const;

    /// Whether the path, or a folder above it, is matched.
    bool covers(std::string_view path, bool is_folder) const;

private:
    struct rule {
        std::string pattern;
        std::string plain_end; ///< A literal suffix of every match, for quick rejection.
        bool negated = false;
        bool folders_only = false;
        bool anchored = false;
    };

    std::vector<rule> rules_;
};

/// An absolute path as a workspace's rules see it: from the workspace if it lies there, and else
/// from the root.
std::string_view path_for_rules(std::string_view path, std::string_view workspace);

} // namespace belay::support
