#include "plugin/thread_pool.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace belay::plugin {
namespace {

constexpr std::chrono::seconds idle_lifetime{30};

struct pool {
    std::mutex mutex;
    std::condition_variable has_work;
    std::deque<std::function<void()>> queue; // Never longer than there are idle threads.
    std::size_t threads = 0;
    std::size_t unfinished = 0;

    void serve() {
        std::unique_lock lock(mutex);
        while (has_work.wait_for(lock, idle_lifetime, [this] { return !queue.empty(); })) {
            std::function<void()> work = std::move(queue.front());
            queue.pop_front();
            lock.unlock();
            work();
            work = nullptr;
            lock.lock();
            --unfinished;
        }
        --threads;
    }
};

pool& the_pool() {
    static pool& never_destroyed = *new pool; // Its threads outlive main.
    return never_destroyed;
}

} // namespace

void run_on_pool(std::function<void()> work) {
    pool& shared = the_pool();
    std::unique_lock lock(shared.mutex);
    if (shared.unfinished == shared.threads) {
        std::thread(&pool::serve, &shared).detach();
        ++shared.threads;
    }
    ++shared.unfinished;
    shared.queue.push_back(std::move(work));
    lock.unlock();
    shared.has_work.notify_one();
}

bool pool_is_busy() {
    const std::scoped_lock lock(the_pool().mutex);
    return the_pool().unfinished > 0;
}

} // namespace belay::plugin
