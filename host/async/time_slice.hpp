// Lets long work on the loop's thread yield to other coroutines at intervals.
#pragma once

#include "async/waiting.hpp"

namespace belay::async {

class time_slice {
public:
    task<void> yield_if_used_up() {
        if (clock::now() < end_)
            co_return;
        co_await yield();
        end_ = clock::now() + length;
    }

private:
    static constexpr std::chrono::milliseconds length{2};
    clock::time_point end_ = clock::now() + length;
};

} // namespace belay::async
