// Reading standard input, or any descriptor that must stay blocking.
#pragma once

#include "async/task.hpp"

#include <string>

namespace belay::async {

/// Returns an empty string at end of input or after a stop. It reads on a thread: epoll cannot
/// watch a regular file, and making a socket non-blocking would also affect standard output if both
/// are the same socket.
task<std::string> read_some(int input, std::stop_token stop);

} // namespace belay::async
