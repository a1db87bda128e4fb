// Waits for an answer that another thread or process usually gives within microseconds.
#pragma once

#include "async/waiting.hpp"

namespace belay::async {

/// Like `awaited.wait`, but keeps the loop awake for the first moments, since waking an idle core
/// can take longer than the work. The loop's other work goes on meanwhile.
task<wait_end> busy_wait(flag& awaited, std::stop_token stop, clock::time_point deadline);

/// Makes `busy_wait` a plain wait in this process.
void disable_busy_wait();

} // namespace belay::async
