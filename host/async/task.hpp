// Coroutines on the one event loop.
//
// Cancellation uses a std::stop_token that is stopped on the loop's thread. Asio's cancellation
// would throw at the next co_await, but a cancelled run still has results to record.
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

/// Capped at a century, so that adding it to a time point cannot overflow.
inline clock::duration duration_of(double seconds) {
    constexpr double a_century = 3.2e9;
    return std::chrono::ceil<clock::duration>(
        std::chrono::duration<double>(std::min(seconds, a_century)));
}

inline double seconds_in(clock::duration time) {
    return std::chrono::duration<double>(time).count();
}

} // namespace belay
