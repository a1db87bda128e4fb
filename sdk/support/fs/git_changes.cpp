#include "support/fs/git_changes.hpp"

#include "support/fs/git_index.hpp"
#include "support/fs/regular_file.hpp"

#include <nettle/nettle-meta.h>
#include <nettle/sha1.h>
#include <nettle/sha2.h>
#include <sys/stat.h>

#include <cstdint>

namespace belay::support {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_hashed_bytes = std::size_t{64} << 20;

// Offsets in an entry's stat data.
constexpr std::size_t ctime_field = 0;
constexpr std::size_t mtime_field = 8;
constexpr std::size_t mode_field = 24;
constexpr std::size_t size_field = 36;

constexpr std::size_t submodule_mode = 0160000;

// In the first byte of an entry's flags, and of its extended flags.
constexpr char assume_valid_bit = '\x80';
constexpr char extended_bit = '\x40';
constexpr char skip_worktree_bit = '\x40';

std::string git_hash(std::string_view bytes, std::size_t hash_bytes) {
    const nettle_hash& hash = hash_bytes == SHA1_DIGEST_SIZE ? nettle_sha1 : nettle_sha256;
    union {
        sha1_ctx sha1;
        sha256_ctx sha256;
    } context{};
    std::string digest(hash.digest_size, '\0');
    hash.init(&context);
    hash.update(&context, bytes.size(), reinterpret_cast<const std::uint8_t*>(bytes.data()));
    hash.digest(&context, digest.size(), reinterpret_cast<std::uint8_t*>(digest.data()));
    return digest;
}

/// As the index has it: 32 bits of seconds, then 32 of nanoseconds.
std::uint64_t index_time(const timespec& time) {
    return static_cast<std::uint64_t>(time.tv_sec) << 32 | static_cast<std::uint64_t>(time.tv_nsec);
}

class index_checker {
public:
    using entry = git_index_file::entry;

    explicit index_checker(const git_checkout& checkout) : root_(checkout.root / "") {
        if (struct stat file{}; ::stat((checkout.own_folder / "index").c_str(), &file) == 0)
            written_ = index_time(file.st_mtim);
        index_ = read_git_index(checkout.own_folder);
    }

    std::string find_changed(const tracked_path_test& is_chosen) const {
        for (const entry& each : index_.entries)
            if (!each.path.empty() && is_chosen(each.path) && !is_skipped(each) &&
                has_changed(each))
                return each.path;
        return {};
    }

    std::string assume_unchanged(const tracked_path_test& is_chosen) && {
        bool has_chosen = false;
        for (const entry& each : index_.entries) {
            if (!each.path.empty() && is_chosen(each.path)) {
                index_.bytes[flags_of(each)] |= assume_valid_bit;
                has_chosen = true;
            }
        }
        if (!has_chosen)
            return {};
        // Git compares the content of a file that is as new as the index, but a copy is newer than
        // any file. A size of 0 is git's own mark for an entry whose stat data is not to be
        // trusted.
        for (const entry& each : index_.entries)
            if (index_.number_at(each.offset + mtime_field, 4) >= written_ >> 32 &&
                !is_skipped(each) && has_changed(each))
                index_.bytes.replace(each.offset + size_field, 4, 4, '\0');
        index_.bytes.resize(index_.bytes.size() - index_.hash_bytes);
        index_.bytes += git_hash(index_.bytes, index_.hash_bytes);
        return std::move(index_.bytes);
    }

private:
    std::size_t flags_of(const entry& file) const {
        return file.offset + git_index_file::stat_bytes + index_.hash_bytes;
    }

    /// Whether git would not compare it with a file.
    bool is_skipped(const entry& file) const {
        const char* flags = &index_.bytes[flags_of(file)];
        return index_.number_at(file.offset + mode_field, 4) == submodule_mode ||
               (flags[0] & assume_valid_bit) != 0 ||
               ((flags[0] & extended_bit) != 0 && (flags[2] & skip_worktree_bit) != 0);
    }

    /// It runs no filter, so a file that needs one counts as changed once it is touched.
    bool has_changed(const entry& file) const {
        const std::string path = root_ + file.path;
        struct stat now{};
        const std::size_t size = index_.number_at(file.offset + size_field, 4);
        if (::lstat(path.c_str(), &now) != 0 ||
            (size != 0 && size != static_cast<std::uint32_t>(now.st_size)))
            return true;
        const std::uint64_t modified = index_.number_at(file.offset + mtime_field, 8);
        if (size != 0 && modified < written_ && modified == index_time(now.st_mtim) &&
            index_.number_at(file.offset + ctime_field, 8) == index_time(now.st_ctim))
            return false;
        std::error_code gone;
        const result<std::string> content =
            S_ISLNK(now.st_mode) ? result<std::string>(fs::read_symlink(path, gone).native())
                                 : read_regular_file(path, max_hashed_bytes);
        return !content ||
               git_hash("blob " + std::to_string(content->size()) + '\0' + *content,
                        index_.hash_bytes) !=
                   index_.bytes.substr(file.offset + git_index_file::stat_bytes, index_.hash_bytes);
    }

    std::string root_;
    std::uint64_t written_ = 0;
    git_index_file index_;
};

} // namespace

std::string find_changed_file(const git_checkout& checkout, const tracked_path_test& is_chosen) {
    return index_checker(checkout).find_changed(is_chosen);
}

std::string index_assuming_unchanged(const git_checkout& checkout,
                                     const tracked_path_test& is_chosen) {
    return index_checker(checkout).assume_unchanged(is_chosen);
}

} // namespace belay::support
