// How coroutines wait for each other. Loop thread only.
#pragma once

#include "async/task.hpp"

#include <functional>
#include <vector>

namespace belay::async {

enum class wait_end { raised, timed_out, stopped };

/// A condition that any number of coroutines can wait for. It must outlive them.
class flag {
public:
    /// The flag stays raised until it is lowered.
    void raise();
    void lower() { raised_ = false; }
    bool raised() const { return raised_; }

    task<wait_end> wait(std::stop_token stop = {},
                        clock::time_point deadline = clock::time_point::max());

private:
    struct waiter;
    std::vector<waiter*> waiters_;
    bool raised_ = false;
};

/// False if it was stopped first.
task<bool> sleep(clock::duration duration, std::stop_token stop);

/// Lets all else that is ready run first.
task<void> yield();

/// A token that is stopped when either of two is.
class either_stop {
public:
    either_stop(const std::stop_token& first, const std::stop_token& second)
        : on_first_(first, stopper{source_}), on_second_(second, stopper{source_}) {}

    std::stop_token token() const { return source_.get_token(); }

private:
    struct stopper {
        std::stop_source source;
        void operator()() const { source.request_stop(); }
    };

    std::stop_source source_;
    std::stop_callback<stopper> on_first_;
    std::stop_callback<stopper> on_second_;
};

/// The owner of spawned coroutines. Join it before it is destroyed.
class task_group {
public:
    explicit task_group(executor loop) : loop_(std::move(loop)) {}

    /// `work` must not throw: an exception propagates out of `run_loop`.
    void spawn(task<void> work);
    task<wait_end> join(std::stop_token stop = {},
                        clock::time_point deadline = clock::time_point::max());

private:
    executor loop_;
    std::size_t running_ = 0;
    flag idle_;
};

/// Runs `work` on the loop, later. Any thread.
void post(const executor& loop, std::function<void()> work);

/// Makes a loop, and runs `main` on it on this thread until `main` returns.
void run_loop(const std::function<task<void>()>& main);

} // namespace belay::async
