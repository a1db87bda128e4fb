// The files that git tracks, read from its index. Running git would run a repository's programs.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace belay::support {

class git_index {
public:
    /// `git_folder` is where HEAD is. An index that is missing or damaged tracks nothing.
    explicit git_index(const std::filesystem::path& git_folder);

    /// Whether the file, or anything in the folder, is tracked. The path is from the checkout's
    /// root.
    bool tracks(std::string_view path, bool is_folder) const;

    /// Sorted.
    const std::vector<std::string>& paths() const { return paths_; }

private:
    std::vector<std::string> paths_;
};

/// The index's bytes with the chosen paths marked "assume unchanged", so that git does not look at
/// those files. Empty if none is chosen.
std::string index_assuming_unchanged(const std::filesystem::path& git_folder,
                                     const std::function<bool(std::string_view)>& is_chosen);

} // namespace belay::support
