// Coroutines on the one event loop.
//
// Cancellation is a std::stop_token that is stopped on the loop's thread. Asio's own would throw
// at the next co_await, where a cancelled run still has results to record.
#pragma once

#include <utility> // Asio 1.81 uses std::exchange without including it.

#include <boost/asio/awaitable.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <algorithm>
#include <chrono>
#include <stop_token>

namespace belay {

namespace asio = boost::asio;

template <class T>
using task = asio::awaitable<T>;

using executor = asio::any_io_executor;
using clock = std::chrono::steady_clock;

/// At most a century, so that it can be added to the clock.
inline clock::duration duration_of(double seconds) {
    constexpr double a_century = 3.2e9;
    return std::chrono::ceil<clock::duration>(
        std::chrono::duration<double>(std::min(seconds, a_century)));
}

inline double seconds_in(clock::duration time) {
    return std::chrono::duration<double>(time).count();
}

} // namespace belay
