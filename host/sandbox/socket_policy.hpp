// Which Unix sockets the processes of one sandbox may connect to. Any thread.
#pragma once

#include "support/fs/file.hpp"

#include <sys/socket.h>

#include <map>
#include <mutex>
#include <set>
#include <vector>

namespace belay::sandbox {

bool is_unix_socket(int socket);

/// `thread` is the caller inside the sandbox, and `socket` our copy of its descriptor.
class socket_policy {
public:
    /// Make it before the sandbox starts. `exposed` are the machine's sockets that it may reach.
    explicit socket_policy(std::vector<std::filesystem::path> exposed);

    /// The caller is about to listen on this socket, so its address is the sandbox's own.
    void record_listener(pid_t thread, int socket);

    /// Connects if the address is the sandbox's own or exposed. Gives an `errno`, or 0.
    int connect(pid_t thread, int socket, const sockaddr_storage& address, socklen_t size);

    /// The first few socket files that were refused.
    std::set<std::string> refused() const;

private:
    struct file_id {
        std::uint64_t device = 0;
        std::uint64_t inode = 0;
        std::int64_t created_ns = 0; ///< It tells a reused inode number apart.
        auto operator<=>(const file_id&) const = default;
    };

    static std::optional<file_id> socket_file_id(int file);
    bool allows_file(const file_id& id) const;
    bool allows_abstract(pid_t thread, const std::string& name) const;
    void record_refusal(const std::string& path);

    const std::vector<std::filesystem::path> exposed_;
    const std::int64_t started_ns_;

    mutable std::mutex mutex_;
    std::set<file_id> own_files_;
    std::map<std::string, ino_t> own_abstract_; // The name, and the inode of its socket.
    std::set<std::string> refused_;
};

} // namespace belay::sandbox
