// The sandbox's seccomp filters, as BPF programs.
#pragma once

#include "support/result.hpp"

#include <string>

namespace belay::sandbox {

/// Refuses io_uring, which opens sockets without a system call, the kernel's keyrings, and every
/// socket but IP and netlink ones and connected pairs. It kills a process that uses another
/// architecture's calls. Allow Unix sockets only under a `socket_broker`.
result<std::string> syscall_filter(bool allow_unix_sockets);

/// Hands `connect` and `listen` to whoever holds the filter's listener.
result<std::string> broker_filter();

} // namespace belay::sandbox
