// OnEvent hooks. Each gets a session's stored events in order, and the run never waits for one.
#pragma once

#include "async/waiting.hpp"
#include "gate/plugin_session.hpp"

#include <deque>

namespace belay::gate {

/// Whether the observer wants only `result` events, so that it needs no order among them.
bool is_result_observer(const hook& observer);

class observers {
public:
    observers(const registry& offered, plugin_session& session, const executor& loop);

    /// A reader of the event stream.
    void notify(const journal::event& event);

    /// While `warn` is set a failure goes there, and is not emitted: `result` has to stay the last.
    using failure_reader = std::function<void(const hook& observer, std::string_view message)>;
    void report_failures_to(failure_reader warn) { warn_ = std::move(warn); }

    /// From now on they get nothing from here.
    void leave_out_result_observers() { has_result_observers_ = false; }

    /// Hands `session_end` to the observers that name it in their `types`, and flushes. It is not
    /// part of the stream, where `result` stays the last.
    task<void> drain(std::stop_token stop);

    /// Delivers what is queued, for as long as the slowest hook's timeout, or a moment after a
    /// stop. Nothing is delivered afterwards.
    task<void> flush(std::stop_token stop);

private:
    struct queue {
        const hook* observer;
        std::deque<std::string> lines;
        std::size_t bytes = 0;
        std::size_t dropped = 0;
        bool is_delivering = false;
        bool has_failed = false;
    };

    void enqueue(queue& waiting, std::string_view line);
    task<void> deliver(queue& waiting);
    void report(queue& waiting, std::string_view why);

    plugin_session& session_;
    std::vector<queue> queues_;
    async::task_group delivering_;
    std::stop_source give_up_;
    failure_reader warn_;
    bool has_result_observers_ = true;
};

} // namespace belay::gate
