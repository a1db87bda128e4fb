// Runs blocking work, the host's and the plugins', on one pool of threads that grows as needed.
#pragma once

#include "async/waiting.hpp"

#include <optional>

namespace belay::async {

/// Runs `work` on the pool and waits for it. Its exception, if any, is thrown here. A stop or the
/// deadline ends only the wait, so `work` must own all that it uses. Loop thread only.
task<wait_end> run_blocking(std::function<void()> work, std::stop_token stop = {},
                            clock::time_point deadline = clock::time_point::max());

/// The same for work that gives a value. It waits to the end, so `work` may borrow.
template <class T>
task<T> compute_blocking(std::function<T()> work) {
    std::optional<T> value;
    const std::function<void()> compute = [&] { value.emplace(work()); };
    co_await run_blocking(compute);
    co_return std::move(*value);
}

/// Starts `work` at once, on an idle thread or a new one, so that stuck work delays no other.
/// Nobody joins these threads: `work` must own all that it uses. Throws if no thread can start.
void run_on_pool(std::function<void()> work);

/// Whether any work has not returned. If so, the process must exit without running destructors.
bool pool_is_busy();

} // namespace belay::async
