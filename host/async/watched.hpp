// Waiting for descriptors without stalling the loop. Loop thread only.
#pragma once

#include "async/waiting.hpp"
#include "support/fs/file.hpp"

#include <memory>

namespace belay::async {

/// A descriptor that a coroutine can wait on. It is non-blocking, and a write to it after the
/// other end has gone fails with EPIPE.
class watched {
public:
    watched(const executor& loop, support::descriptor owned);
    watched(watched&&) noexcept;
    ~watched();

    int get() const;

    /// An error or a hang-up counts as ready.
    task<wait_end> readable(std::stop_token stop,
                            clock::time_point deadline = clock::time_point::max());
    task<wait_end> writable(std::stop_token stop,
                            clock::time_point deadline = clock::time_point::max());

private:
    struct state;
    std::unique_ptr<state> state_;
};

} // namespace belay::async
