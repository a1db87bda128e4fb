#include "read_history.hpp"

#include "text_edit.hpp"

#include "support/fs/regular_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

namespace belay::files {
namespace {

constexpr std::size_t hashed_block_bytes = 65536;

std::size_t add_to_hash(std::size_t hash, std::string_view block) {
    return hash * 31 + std::hash<std::string_view>()(block);
}

using file_time = std::pair<std::int64_t, std::uint32_t>; ///< Seconds and nanoseconds.

/// A session's id begins with the second in which the session did, in UTC.
std::optional<file_time> time_in_id(const std::string& session_id) {
    std::tm time{};
    if (!::strptime(session_id.c_str(), "%Y%m%d-%H%M%S", &time))
        return std::nullopt;
    return file_time(::timegm(&time), 0);
}

std::optional<file_time> timestamp(const std::filesystem::path& file, unsigned which) {
    struct statx status{};
    if (::statx(AT_FDCWD, file.c_str(), 0, which, &status) != 0 || (status.stx_mask & which) == 0)
        return std::nullopt;
    const statx_timestamp time = which == STATX_BTIME ? status.stx_btime : status.stx_ctime;
    return file_time(time.tv_sec, time.tv_nsec);
}

bool is_key_of(std::string_view key, std::string_view version) {
    return key.substr(0, key.find(' ')) == version;
}

} // namespace

file_version version_of_content(std::string_view content) {
    std::size_t hash = 0;
    for (std::size_t start = 0; start < content.size(); start += hashed_block_bytes)
        hash = add_to_hash(hash, content.substr(start, hashed_block_bytes));
    return fmt::format("{:016x}", hash);
}

file_version version_on_disk(const std::filesystem::path& file) {
    struct stat status{};
    if (::stat(file.c_str(), &status) != 0)
        return file_version(errno == ENOENT ? no_file : "");
    const auto opened = support::open_regular_file(file);
    if (!opened || std::cmp_greater(status.st_size, max_file_bytes))
        return {};
    std::string block(std::min<std::size_t>(hashed_block_bytes, status.st_size), '\0');
    std::size_t hash = 0;
    for (off_t start = 0; start < status.st_size; start += std::ssize(block)) {
        const ssize_t size = ::pread(opened->get(), block.data(), block.size(), start);
        if (size < 0)
            return {};
        hash = add_to_hash(hash, {block.data(), static_cast<std::size_t>(size)});
    }
    return fmt::format("{:016x}", hash);
}

// The state is {"seen": {PATH: {VERSION: true}}}. Unlike a string, a flag can be set by two
// parallel reads of one file without a conflict.
const json::object& read_history::versions_of(const std::filesystem::path& file) const {
    return object_field(object_field(call_.state(), "seen"), where_.display(file.native()));
}

std::string read_history::key_of(std::string_view version, knowledge known) const {
    if (known == knowledge::after_this_batch)
        return fmt::format("{} after batch {}", version,
                           field_or<std::int64_t>(call_.payload(), "batch"));
    return fmt::format("{}{}", version, known == knowledge::partial ? " in part" : "");
}

void read_history::record(const std::filesystem::path& file, const file_version& version,
                          knowledge known) {
    const json::object& versions = versions_of(file);
    const std::string key = key_of(version, known);
    if (version.empty() || versions.contains(key))
        return;
    json::object patch;
    for (const auto& earlier : versions)
        if (!is_key_of(earlier.key(), version))
            patch[earlier.key()] = nullptr;
    patch[key] = true;
    json::object by_path;
    by_path[where_.display(file.native())] = std::move(patch);
    call_.update_state("seen", std::move(by_path));
}

result<void> read_history::check_unchanged(const std::filesystem::path& file,
                                           std::string_view current) const {
    const json::object& known = versions_of(file);
    if (known.empty() || std::ranges::any_of(known, [&](const auto& seen) {
            return is_key_of(seen.key(), current);
        }))
        return {};
    if (current == no_file)
        return fail("it has been deleted since you last saw it. If it should exist, create it "
                    "with another call of write_file");
    return fail("it has {} since you last saw it. Read it again with read_file, then redo your "
                "change",
                known.contains(no_file) ? "been created" : "changed");
}

bool read_history::has_unseen_change(const std::filesystem::path& file,
                                     std::string_view current) const {
    if (const json::object& known = versions_of(file); !known.empty())
        return std::ranges::none_of(known, [&](const auto& seen) {
            return is_key_of(seen.key(), current) &&
                   seen.key() != key_of(current, knowledge::partial) &&
                   seen.key() != key_of(current, knowledge::after_this_batch);
        });
    auto session_began = timestamp(call_.journal(), STATX_BTIME);
    if (!session_began) // The journal is in a database, or its file system has no creation times.
        session_began = time_in_id(std::string(call_.session_id()));
    return session_began && timestamp(file, STATX_CTIME) > session_began;
}

} // namespace belay::files
