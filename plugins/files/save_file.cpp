#include "save_file.hpp"

#include "support/fs/regular_file.hpp"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <random>
#include <thread>

namespace belay::files {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds lock_timeout{30};

/// A new file beside the target. It is removed unless it has been renamed.
struct temporary_file {
    temporary_file(const fs::path& target, mode_t mode)
        : path(target.parent_path() / fmt::format(".belay-{:08x}.tmp", std::random_device()())),
          file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)) {}
    temporary_file(const temporary_file&) = delete;
    ~temporary_file() {
        if (file)
            ::unlink(path.c_str());
    }

    fs::path path;
    support::descriptor file;
};

result<void> check_status(int status) {
    return status == 0 ? result<void>() : failure{support::last_error()};
}

result<void> write_and_sync(int file, std::string_view content) {
    const result<void> written = support::write_all(file, content);
    return written ? check_status(::fsync(file)) : written;
}

/// ACLs and security labels are extended attributes.
bool copy_attributes(int from, int to) {
    ::fremovexattr(to, "system.posix_acl_access"); // Inherited from the folder.
    std::string names(XATTR_LIST_MAX, '\0');
    std::string value(XATTR_SIZE_MAX, '\0');
    const ssize_t listed = ::flistxattr(from, names.data(), names.size());
    if (listed < 0)
        return errno == ENOTSUP;
    for (const char* name = names.data(); name < names.data() + listed;
         name += std::strlen(name) + 1) {
        const ssize_t size = ::fgetxattr(from, name, value.data(), value.size());
        if (size < 0 || ::fsetxattr(to, name, value.data(), size, 0) != 0)
            return false;
    }
    return true;
}

// The mode comes last, as a change of owner clears set-user-ID.
bool copy_metadata(int from, const struct stat& status, int to) {
    return ::fchown(to, status.st_uid, status.st_gid) == 0 && copy_attributes(from, to) &&
           ::fchmod(to, status.st_mode & ALLPERMS) == 0;
}

/// Editors take no lock, so look once more just before the file is replaced.
result<void> check_content(const fs::path& file, std::string_view expected) {
    const auto current = support::read_regular_file(file, expected.size());
    if (!current || *current != expected)
        return fail("it changed while it was being saved. Read it again with read_file");
    return {};
}

/// Reserves the space first, so that a full disk leaves the old content.
result<void> overwrite_in_place(int file, std::string_view content) {
    if (const int error = content.empty() ? 0 : ::posix_fallocate(file, 0, std::ssize(content)))
        return failure{std::generic_category().message(error)};
    if (const auto written = support::write_all(file, content); !written)
        return written;
    return check_status(::ftruncate(file, std::ssize(content)) == 0 ? ::fsync(file) : -1);
}

bool is_at_path(int file, const fs::path& path) {
    struct stat opened{};
    struct stat named{};
    return ::fstat(file, &opened) == 0 && ::stat(path.c_str(), &named) == 0 &&
           opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

} // namespace

result<support::descriptor> lock_file(const fs::path& file, const std::stop_token& stop) {
    const auto deadline = std::chrono::steady_clock::now() + lock_timeout;
    while (!stop.stop_requested()) {
        auto opened = support::open_regular_file(file);
        if (!opened)
            return support::descriptor();
        // Any other error means that the file system has no locks. The previous lock holder may
        // have replaced the file, so check that the descriptor is still the one at the path.
        const bool is_busy = ::flock(opened->get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        if (!is_busy && is_at_path(opened->get(), file))
            return opened;
        if (std::chrono::steady_clock::now() > deadline)
            return fail("another program has it locked");
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    return fail("the call was stopped");
}

result<void> create_file(const fs::path& file, std::string_view content) {
    std::error_code error;
    fs::create_directories(file.parent_path(), error);
    if (error)
        return failure{error.message()};
    const temporary_file draft(file, 0666);
    if (!draft.file)
        return failure{support::last_error()};
    if (const auto written = write_and_sync(draft.file.get(), content); !written)
        return written;
    // NFS has link() and no RENAME_NOREPLACE.
    if (::renameat2(AT_FDCWD, draft.path.c_str(), AT_FDCWD, file.c_str(), RENAME_NOREPLACE) == 0 ||
        (errno == EINVAL && ::link(draft.path.c_str(), file.c_str()) == 0))
        return {};
    if (errno == EEXIST)
        return fail("something else has just created it. Read it with read_file");
    return failure{support::last_error()};
}

result<void> replace_file(const fs::path& file, std::string_view expected,
                          std::string_view content) {
    const support::descriptor original(::open(file.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW));
    struct stat status{};
    if (!original || ::fstat(original.get(), &status) != 0)
        return failure{support::last_error()};

    const temporary_file draft(file, 0600);
    if (!draft.file && errno != EACCES)
        return failure{support::last_error()};
    if (const auto written =
            draft.file ? support::write_all(draft.file.get(), content) : result<void>();
        !written)
        return written;
    // A rename is atomic, but only root can give the new file another user's ownership.
    const bool can_rename = draft.file && copy_metadata(original.get(), status, draft.file.get());
    if (can_rename && ::fsync(draft.file.get()) != 0)
        return failure{support::last_error()};
    if (const auto unchanged = check_content(file, expected); !unchanged)
        return unchanged;
    return can_rename ? check_status(::rename(draft.path.c_str(), file.c_str()))
                      : overwrite_in_place(original.get(), content);
}

} // namespace belay::files
