// The files that git tracks, read from its index. Running git would run a repository's programs.
#pragma once

#include <filesystem>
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

/// An index as it is on the disk, without the shared part of a split one.
struct git_index_file {
    static constexpr std::size_t stat_bytes = 40;

    struct entry {
        std::string path;   ///< Empty if it replaces an entry of the shared part.
        std::size_t offset; ///< Of its stat data, which its hash and its flags follow.
    };

    std::string bytes;
    std::size_t hash_bytes = 0;
    std::vector<entry> entries{};

    /// The big-endian number in these bytes.
    std::size_t number_at(std::size_t offset, std::size_t size) const;
};

/// It has no entries if it is missing or damaged.
git_index_file read_git_index(const std::filesystem::path& git_folder);

} // namespace belay::support
