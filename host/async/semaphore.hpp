// Bounds how many coroutines do something at once. Loop thread only.
#pragma once

#include "async/waiting.hpp"

#include <deque>

namespace belay::async {

/// Waiters are served first in, first out.
class semaphore {
public:
    explicit semaphore(std::size_t count) : free_(count) {}

    task<void> acquire() {
        if (free_ > 0) {
            --free_;
            co_return;
        }
        flag my_turn;
        waiting_.push_back(&my_turn);
        co_await my_turn.wait();
    }

    void release() {
        if (waiting_.empty()) {
            ++free_;
            return;
        }
        waiting_.front()->raise();
        waiting_.pop_front();
    }

private:
    std::size_t free_;
    std::deque<flag*> waiting_;
};

} // namespace belay::async
