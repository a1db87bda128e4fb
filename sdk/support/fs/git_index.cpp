// The format is gitformat-index(5), versions 2 to 4.
#include "support/fs/git_index.hpp"

#include "support/fs/regular_file.hpp"

#include <algorithm>

namespace belay::support {
namespace {

constexpr std::size_t max_index_bytes = std::size_t{256} << 20;
constexpr std::size_t max_path_bytes = 4096;
constexpr std::size_t header_bytes = 12;
constexpr std::size_t name_length_mask = 0xFFF;
constexpr std::size_t extended_flag = 0x4000;

std::size_t big_endian(std::string_view bytes) {
    std::size_t number = 0;
    for (const unsigned char byte : bytes)
        number = number << 8 | byte;
    return number;
}

void skip(std::string_view& bytes, std::size_t count) {
    bytes.remove_prefix(std::min(count, bytes.size()));
}

std::size_t take_varint(std::string_view& bytes) {
    std::size_t number = 0;
    while (!bytes.empty()) {
        const unsigned char byte = bytes.front();
        bytes.remove_prefix(1);
        number |= byte & 0x7FU;
        if (byte < 0x80)
            break;
        number = (number + 1) << 7;
    }
    return number;
}

/// Reads one entry into `path`, which holds the entry before it. False if it is malformed.
bool take_entry(std::string_view& bytes, std::size_t version, std::size_t hash_bytes,
                std::string& path) {
    const std::size_t size_before = bytes.size();
    skip(bytes, git_index_file::stat_bytes + hash_bytes);
    const std::size_t flags = big_endian(bytes.substr(0, 2));
    skip(bytes, (flags & extended_flag) != 0 ? 4 : 2);
    // Version 4 says how much of the path before it to drop, and has no padding.
    const std::size_t dropped = version == 4 ? take_varint(bytes) : path.size();
    const std::size_t end = bytes.find('\0');
    if (end == std::string_view::npos || dropped > path.size())
        return false;
    path.erase(path.size() - dropped).append(bytes.substr(0, end));
    skip(bytes, end + 1);
    if (version < 4)
        skip(bytes, (8 - (size_before - bytes.size()) % 8) % 8);
    return path.size() <= max_path_bytes &&
           std::min(path.size(), name_length_mask) == (flags & name_length_mask);
}

std::vector<git_index_file::entry> parse_entries(std::string_view index, std::size_t hash_bytes) {
    const std::size_t version = big_endian(index.substr(4, 4));
    const std::size_t count = big_endian(index.substr(8, 4));
    std::string_view rest = index.substr(header_bytes);
    std::vector<git_index_file::entry> entries;
    for (std::string path; entries.size() < count;) {
        const std::size_t start = index.size() - rest.size();
        if (!take_entry(rest, version, hash_bytes, path))
            return {};
        entries.push_back({path, start});
    }
    return entries;
}

git_index_file parse_index(std::string bytes) {
    git_index_file index{std::move(bytes)};
    if (index.bytes.size() < header_bytes || !index.bytes.starts_with("DIRC"))
        return index;
    // The index does not say whether it holds SHA-1 or SHA-256, but only one gives right lengths.
    for (const std::size_t hash_bytes : {20, 32}) {
        index.hash_bytes = hash_bytes;
        index.entries = parse_entries(index.bytes, hash_bytes);
        if (!index.entries.empty())
            break;
    }
    return index;
}

/// A split index keeps most of its entries in another file, which its `link` extension names by
/// that file's checksum. Entries that were removed since the split still count.
std::string read_shared_index(const std::filesystem::path& git_folder, std::string_view index) {
    constexpr std::size_t min_checksum_bytes = 20;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(git_folder, error), end; entry != end;
         entry.increment(error)) {
        if (!entry->path().filename().native().starts_with("sharedindex."))
            continue;
        auto bytes = read_regular_file(*entry, max_index_bytes);
        if (bytes && bytes->size() > min_checksum_bytes &&
            index.rfind(bytes->substr(bytes->size() - min_checksum_bytes)) != index.npos)
            return std::move(*bytes);
    }
    return {};
}

} // namespace

git_index::git_index(const std::filesystem::path& git_folder) {
    git_index_file own = read_git_index(git_folder);
    git_index_file shared = parse_index(read_shared_index(git_folder, own.bytes));
    for (git_index_file* part : {&own, &shared})
        for (git_index_file::entry& entry : part->entries)
            if (!entry.path.empty())
                paths_.push_back(std::move(entry.path));
    std::ranges::sort(paths_);
}

bool git_index::tracks(std::string_view path, bool is_folder) const {
    if (std::ranges::binary_search(paths_, path)) // A folder here is a submodule.
        return true;
    const std::string prefix = std::string(path) + '/';
    const auto below = std::ranges::lower_bound(paths_, prefix);
    return is_folder && below != paths_.end() && below->starts_with(prefix);
}

std::size_t git_index_file::number_at(std::size_t offset, std::size_t size) const {
    return big_endian(std::string_view(bytes).substr(offset, size));
}

git_index_file read_git_index(const std::filesystem::path& git_folder) {
    auto bytes = read_regular_file(git_folder / "index", max_index_bytes);
    return parse_index(bytes ? std::move(*bytes) : std::string());
}

} // namespace belay::support
