// The sandbox's seccomp program.
#pragma once

#include <string>

namespace belay::sandbox {

/// The program's bytes. It refuses every socket but IP and netlink ones and connected pairs,
/// io_uring, which opens sockets without a system call, and the kernel's keyrings. It kills a
/// process that uses another architecture's calls, whose numbers mean other things.
std::string syscall_filter(bool allow_unix_sockets);

} // namespace belay::sandbox
