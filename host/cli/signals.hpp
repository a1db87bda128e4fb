// Signals that cancel a run.
#pragma once

#include "async/waiting.hpp"

#include <functional>

namespace belay::cli {

/// Stops `cancel` on SIGINT, SIGTERM or SIGHUP. While `handler` is set, it gets the signal instead.
/// Returns once `cancel` is stopped, for whatever reason.
task<void> watch_signals(std::stop_source cancel, const std::function<void(int)>& handler);

/// Raises `wanted` on each SIGUSR1, until the stop.
task<void> watch_reload_signal(async::flag& wanted, std::stop_token stop);

} // namespace belay::cli
