#include "async/blocking.hpp"

#include "async/watched.hpp"

#include <fcntl.h>
#include <sys/eventfd.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace belay::async {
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

/// Signals that pooled work is done. It holds no reference to the loop, which may be gone by then.
struct done_signal {
    support::descriptor signal{::eventfd(0, EFD_CLOEXEC)};
    std::exception_ptr thrown;
    std::atomic<bool> is_done = false; // `signal` only wakes the loop; this synchronizes memory.
};

/// A descriptor that becomes readable when the work is done; none if the process is out of
/// descriptors or threads.
support::descriptor start_on_pool(const std::function<void()>& work,
                                  const std::shared_ptr<done_signal>& done) {
    support::descriptor copy(::fcntl(done->signal.get(), F_DUPFD_CLOEXEC, 0));
    if (!copy)
        return copy;
    try {
        run_on_pool([work, done] {
            try {
                work();
            } catch (...) {
                done->thrown = std::current_exception();
            }
            done->is_done = true;
            ::eventfd_write(done->signal.get(), 1);
        });
    } catch (const std::system_error&) {
        return support::descriptor();
    }
    return copy;
}

} // namespace

task<wait_end> run_blocking(std::function<void()> work, std::stop_token stop,
                            clock::time_point deadline) {
    const executor loop = co_await asio::this_coro::executor;
    const auto done = std::make_shared<done_signal>();
    support::descriptor signal = start_on_pool(work, done);
    if (!signal) {
        work();
        co_return wait_end::raised;
    }
    watched waited(loop, std::move(signal));
    while (!done->is_done) {
        const wait_end end = co_await waited.readable(stop, deadline);
        if (end != wait_end::raised)
            co_return end;
    }
    if (done->thrown)
        std::rethrow_exception(done->thrown);
    co_return wait_end::raised;
}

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

} // namespace belay::async
