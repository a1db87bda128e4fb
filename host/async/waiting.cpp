#include "async/waiting.hpp"

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

namespace belay::async {

struct flag::waiter {
    asio::steady_timer timer;
    bool saw_raise = false; // The flag may be lowered again before the waiter resumes.
};

void flag::raise() {
    raised_ = true;
    for (waiter* waiting : waiters_) {
        waiting->saw_raise = true;
        waiting->timer.cancel();
    }
}

task<wait_end> flag::wait(std::stop_token stop, clock::time_point deadline) {
    if (raised_)
        co_return wait_end::raised;
    if (stop.stop_requested())
        co_return wait_end::stopped;

    const executor loop = co_await asio::this_coro::executor;
    waiter self{asio::steady_timer(loop, deadline)};
    const std::stop_callback on_stop(stop, [&self] { self.timer.cancel(); });
    waiters_.push_back(&self);
    co_await self.timer.async_wait(asio::as_tuple(asio::use_awaitable));
    std::erase(waiters_, &self);

    if (self.saw_raise)
        co_return wait_end::raised;
    co_return stop.stop_requested() ? wait_end::stopped : wait_end::timed_out;
}

task<bool> sleep(clock::duration duration, std::stop_token stop) {
    flag never;
    const wait_end end = co_await never.wait(stop, clock::now() + duration);
    co_return end == wait_end::timed_out;
}

task<void> yield() {
    const executor loop = co_await asio::this_coro::executor;
    co_await asio::post(loop, asio::use_awaitable);
}

void task_group::spawn(task<void> work) {
    ++running_;
    idle_.lower();
    asio::co_spawn(loop_, std::move(work), [this](const std::exception_ptr& error) {
        if (error)
            std::rethrow_exception(error);
        if (--running_ == 0)
            idle_.raise();
    });
}

task<wait_end> task_group::join(std::stop_token stop, clock::time_point deadline) {
    wait_end end = wait_end::raised;
    while (running_ > 0 && end == wait_end::raised)
        end = co_await idle_.wait(stop, deadline);
    co_return end;
}

void post(const executor& loop, std::function<void()> work) {
    asio::post(loop, std::move(work));
}

void run_loop(const std::function<task<void>()>& main) {
    asio::io_context loop(1);
    asio::co_spawn(loop, main(), [&loop](const std::exception_ptr& error) {
        if (error)
            std::rethrow_exception(error);
        loop.stop();
    });
    loop.run();
}

} // namespace belay::async
