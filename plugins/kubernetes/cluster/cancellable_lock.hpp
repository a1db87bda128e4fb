// A lock for work that can take long, such as a login.
#pragma once

#include <chrono>
#include <mutex>
#include <stop_token>
#include <thread>

namespace belay::kubernetes {

/// Does not own the mutex if the call was cancelled while it waited.
inline std::unique_lock<std::mutex> lock_unless_cancelled(std::mutex& mutex,
                                                          const std::stop_token& stop) {
    std::unique_lock lock(mutex, std::defer_lock);
    while (!lock.try_lock() && !stop.stop_requested())
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    return lock;
}

} // namespace belay::kubernetes
