// Ctrl-C and its kin.
#pragma once

#include "io/task.hpp"

namespace belay::cli {

/// Stops `cancel` on SIGINT, SIGTERM or SIGHUP. Returns once it is stopped, for whatever reason.
task<void> cancel_on_signal(std::stop_source cancel);

} // namespace belay::cli
