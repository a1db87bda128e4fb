// Reading standard input, or any descriptor that must stay blocking.
#pragma once

#include "async/task.hpp"

#include <string>

namespace belay::async {

/// Empty at the end and after a stop. It reads on a thread, since the loop cannot watch a file, and
/// to make a socket non-blocking would change standard output too if that is the same socket.
task<std::string> read_some(int input, std::stop_token stop);

} // namespace belay::async
