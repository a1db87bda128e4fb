// OnEvent hooks. Each gets a session's stored events in order, and the run never waits for one.
#pragma once

#include "async/waiting.hpp"
#include "gate/plugin_session.hpp"

#include <deque>

namespace belay::gate {

class observers {
public:
    observers(const registry& offered, plugin_session& session, const executor& loop);

    /// A reader of the event stream.
    void notify(const journal::event& event);

    /// While `warn` is set a failure goes there, and is not emitted: `result` has to stay the last.
    void report_failures_to(std::function<void(std::string_view)> warn) { warn_ = std::move(warn); }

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
    std::function<void(std::string_view)> warn_;
};

} // namespace belay::gate
