#include "store/files/session_index.hpp"

#include <dirent.h>
#include <linux/magic.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

namespace belay::store::files {
namespace {

constexpr std::uint32_t file_added = IN_CREATE | IN_MOVED_TO;
constexpr std::uint32_t file_removed = IN_DELETE | IN_MOVED_FROM;

/// inotify reports nothing that another machine does to such a folder.
bool may_be_remote(const std::filesystem::path& folder) {
    constexpr std::array<std::uint32_t, 5> remote{
        NFS_SUPER_MAGIC, CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC, CEPH_SUPER_MAGIC, FUSE_SUPER_MAGIC};
    struct statfs system{};
    return ::statfs(folder.c_str(), &system) != 0 ||
           std::ranges::count(remote, static_cast<std::uint32_t>(system.f_type)) > 0;
}

/// Null at the end, and on a failure, which sets errno.
const dirent* next_entry(DIR* names) {
    errno = 0;
    return ::readdir(names);
}

} // namespace

result<void> session_index::refresh() {
    if (changes_ && apply_changes())
        return {};
    ids_.clear();
    // The watch comes first, so that no change is missed. Without one, each refresh reads it all.
    changes_ = support::descriptor();
    support::descriptor changes(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
    const bool is_watched = !may_be_remote(folder_) &&
                            ::inotify_add_watch(changes.get(), folder_.c_str(),
                                                file_added | file_removed | IN_MOVE_SELF) >= 0;
    const std::unique_ptr<DIR, int (*)(DIR*)> names(::opendir(folder_.c_str()), ::closedir);
    while (const dirent* entry = names ? next_entry(names.get()) : nullptr)
        note_file(entry->d_name, true);
    if (errno != 0 && errno != ENOENT)
        return fail("cannot list {}: {}", folder_.native(), support::last_error());
    if (is_watched)
        changes_ = std::move(changes);
    return {};
}

std::string session_index::last_before(const std::string& id) const {
    const auto next = id.empty() ? ids_.end() : ids_.lower_bound(id);
    return next == ids_.begin() ? "" : *std::prev(next);
}

bool session_index::apply_changes() {
    std::array<char, 16 << 10> bytes{};
    for (ssize_t size = 0; (size = ::read(changes_.get(), bytes.data(), bytes.size())) > 0;)
        for (const char* next = bytes.data(); next < bytes.data() + size;) {
            inotify_event change{};
            std::memcpy(&change, next, sizeof change);
            if (change.len == 0) // The kernel's queue overflowed, or the folder is gone.
                return false;
            note_file(next + sizeof change, (change.mask & file_added) != 0);
            next += sizeof change + change.len;
        }
    return errno == EAGAIN;
}

void session_index::note_file(std::string_view name, bool exists) {
    constexpr std::string_view extension = ".jsonl";
    if (name == extension || !name.ends_with(extension))
        return;
    std::string id(name.substr(0, name.size() - extension.size()));
    if (exists)
        ids_.insert(std::move(id));
    else
        ids_.erase(id);
}

} // namespace belay::store::files
