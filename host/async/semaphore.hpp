// Bounds how many coroutines do something at once. Loop thread only.
#pragma once

#include "async/waiting.hpp"

#include <deque>
#include <memory>

namespace belay::async {

/// Waiters are served first in, first out.
class semaphore {
    struct releaser {
        void operator()(semaphore* held) const { held->release(); }
    };

public:
    /// Holds one place until it is destroyed.
    using permit = std::unique_ptr<semaphore, releaser>;

    explicit semaphore(std::size_t count) : free_(count) {}

    task<permit> acquire() {
        if (free_ > 0) {
            --free_;
        } else {
            flag my_turn;
            waiting_.push_back(&my_turn);
            co_await my_turn.wait();
        }
        co_return permit(this);
    }

private:
    void release() {
        if (waiting_.empty()) {
            ++free_;
            return;
        }
        waiting_.front()->raise();
        waiting_.pop_front();
    }

    std::size_t free_;
    std::deque<flag*> waiting_;
};

} // namespace belay::async
