// Ctrl-C and its kin.
#pragma once

#include "async/task.hpp"

#include <functional>

namespace belay::cli {

/// Stops `cancel` on SIGINT, SIGTERM or SIGHUP. While `handler` is set, it gets the signal instead.
/// Returns once `cancel` is stopped, for whatever reason.
task<void> watch_signals(std::stop_source cancel, const std::function<void(int)>& handler);

} // namespace belay::cli
