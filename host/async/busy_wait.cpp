#include "async/busy_wait.hpp"

#include <sched.h>

namespace belay::async {
namespace {

constexpr std::chrono::microseconds longest_spin{100};

bool has_second_core() {
    cpu_set_t cores;
    return ::sched_getaffinity(0, sizeof cores, &cores) == 0 && CPU_COUNT(&cores) > 1;
}

bool may_spin = has_second_core(); // With one, spinning only delays the answer.

} // namespace

void disable_busy_wait() {
    may_spin = false;
}

task<wait_end> busy_wait(flag& awaited, std::stop_token stop, clock::time_point deadline) {
    const clock::time_point end = clock::now() + longest_spin;
    while (may_spin && !awaited.raised() && clock::now() < end)
        co_await yield();
    co_return co_await awaited.wait(std::move(stop), deadline);
}

} // namespace belay::async
