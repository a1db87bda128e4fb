#include "sandbox/socket_policy.hpp"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

namespace belay::sandbox {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t ns_per_second = 1'000'000'000;
constexpr std::size_t max_refusals_kept = 3;
constexpr std::size_t path_offset = offsetof(sockaddr_un, sun_path);

/// The current time, from the coarse clock that file timestamps use.
std::int64_t file_time_now_ns() {
    timespec now{};
    ::clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now.tv_sec * ns_per_second + now.tv_nsec;
}

/// A path, or an abstract name with its leading NUL. Empty if the address is neither.
std::string socket_name(const sockaddr_storage& address, socklen_t size) {
    if (address.ss_family != AF_UNIX || size <= path_offset || size > sizeof(sockaddr_un))
        return {};
    const std::string name(reinterpret_cast<const char*>(&address) + path_offset,
                           size - path_offset);
    return name.front() == '\0' ? name : name.substr(0, name.find('\0'));
}

/// Opens a path as the thread sees it, with its root, its mounts and its working folder.
support::descriptor open_in_sandbox(pid_t thread, const std::string& path) {
    const fs::path process = fmt::format("/proc/{}", thread);
    std::error_code gone;
    const fs::path absolute = fs::read_symlink(process / "cwd", gone) / path;
    const support::descriptor root(::open((process / "root").c_str(), O_PATH | O_CLOEXEC));
    const open_how how{.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
    long file = -1;
    // With `..` in the path, any rename on the machine makes the kernel ask for another try.
    for (int tries = 0; tries < 8 && (tries == 0 || (file < 0 && errno == EAGAIN)); ++tries)
        file = ::syscall(SYS_openat2, root.get(), absolute.c_str(), &how, sizeof how);
    return support::descriptor(static_cast<int>(file));
}

bool is_on_writable_mount(int file) {
    struct statvfs mount{};
    return ::fstatvfs(file, &mount) == 0 && (mount.f_flag & ST_RDONLY) == 0;
}

int connect_to_name(int socket, std::string_view name) {
    sockaddr_un address{.sun_family = AF_UNIX};
    const std::size_t size = path_offset + name.copy(address.sun_path, sizeof address.sun_path);
    return ::connect(socket, reinterpret_cast<sockaddr*>(&address), size) == 0 ? 0 : errno;
}

} // namespace

bool is_unix_socket(int socket) {
    int family = AF_UNSPEC;
    socklen_t size = sizeof family;
    return ::getsockopt(socket, SOL_SOCKET, SO_DOMAIN, &family, &size) == 0 && family == AF_UNIX;
}

socket_policy::socket_policy(std::vector<fs::path> exposed)
    : exposed_(std::move(exposed)), started_ns_(file_time_now_ns()) {}

void socket_policy::record_listener(pid_t thread, int socket) {
    sockaddr_storage address{};
    socklen_t size = sizeof address;
    ::getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size);
    const std::string name = socket_name(address, std::min<socklen_t>(size, sizeof(sockaddr_un)));
    if (struct stat status{}; name.starts_with('\0') && ::fstat(socket, &status) == 0) {
        const std::scoped_lock lock(mutex_);
        own_abstract_[name] = status.st_ino;
        return;
    }
    // After binding, the caller could have replaced the path with a link to a host socket, so check
    // that the file is new.
    const support::descriptor file = open_in_sandbox(thread, name);
    if (const auto id = socket_file_id(file.get());
        id && id->created_ns >= started_ns_ && is_on_writable_mount(file.get())) {
        const std::scoped_lock lock(mutex_);
        own_files_.insert(*id);
    }
}

int socket_policy::connect(pid_t thread, int socket, const sockaddr_storage& address,
                           socklen_t size) {
    const std::string name = socket_name(address, size);
    if (name.empty())
        return EINVAL;
    if (name.starts_with('\0'))
        return allows_abstract(thread, name) ? connect_to_name(socket, name) : ECONNREFUSED;

    const support::descriptor file = open_in_sandbox(thread, name);
    if (!file)
        return errno;
    const auto id = socket_file_id(file.get());
    if (id && allows_file(*id)) // By its descriptor, so that the file is the one that was checked.
        return connect_to_name(socket, fmt::format("/proc/self/fd/{}", file.get()));
    if (id)
        record_refusal(name);
    // A server that finds its old socket file expects to be told that nobody listens there.
    return !id || is_on_writable_mount(file.get()) ? ECONNREFUSED : EPERM;
}

std::set<std::string> socket_policy::refused() const {
    const std::scoped_lock lock(mutex_);
    return refused_;
}

std::optional<socket_policy::file_id> socket_policy::socket_file_id(int file) {
    struct statx status{};
    if (::statx(file, "", AT_EMPTY_PATH, STATX_TYPE | STATX_INO | STATX_BTIME, &status) != 0 ||
        !S_ISSOCK(status.stx_mode))
        return std::nullopt;
    return file_id{makedev(status.stx_dev_major, status.stx_dev_minor), status.stx_ino,
                   status.stx_btime.tv_sec * ns_per_second + status.stx_btime.tv_nsec};
}

bool socket_policy::allows_file(const file_id& id) const {
    const auto is_same = [&](const fs::path& path) {
        const support::descriptor file(::open(path.c_str(), O_PATH | O_CLOEXEC));
        return socket_file_id(file.get()) == id;
    };
    if (std::ranges::any_of(exposed_, is_same))
        return true;
    const std::scoped_lock lock(mutex_);
    return own_files_.contains(id);
}

// Once the sandbox's socket is closed, any program of the machine may take its name.
bool socket_policy::allows_abstract(pid_t thread, const std::string& name) const {
    std::unique_lock lock(mutex_);
    const auto own = own_abstract_.find(name);
    if (own == own_abstract_.end())
        return false;
    const std::string row = fmt::format(" {} @", own->second);
    lock.unlock();
    const auto table = support::read_file(fmt::format("/proc/{}/net/unix", thread), SIZE_MAX);
    for (std::size_t at = 0; table && (at = table->find(row, at)) != std::string::npos; ++at)
        if (table->find(" @", table->rfind('\n', at) + 1) == table->find(" @", at))
            return true; // It is the row's inode, and not text in some socket's name.
    return false;
}

void socket_policy::record_refusal(const std::string& path) {
    // The C library tries these services on every look-up, and does without them.
    if (path.find("/nscd/") != std::string::npos || path.starts_with("/run/systemd/"))
        return;
    const std::scoped_lock lock(mutex_);
    if (refused_.size() < max_refusals_kept)
        refused_.insert(path);
}

} // namespace belay::sandbox
