// The order of a session's calls: neighbouring reads run together, and any other call alone.
#pragma once

#include "gate/plugin_session.hpp"

#include <list>

namespace belay::gate {

class scheduler {
    struct queued_call {
        const tool* called; ///< Null for an unknown tool.
        bool is_reading = false;
        async::flag may_advance;
    };

public:
    scheduler(const registry& offered, const plugin_session& plugins)
        : offered_(offered), plugins_(plugins) {}

    /// A call's place in the queue, from before it is judged until it has ended. Each wait also
    /// ends at a stop.
    class slot {
    public:
        slot(scheduler& owner, std::string_view tool);
        slot(const slot&) = delete;
        ~slot();

        /// A hook can raise any call's risk, so a call is judged only once all earlier ones are
        /// known to be reads. It also waits for earlier calls that update plugin state that it or
        /// its hooks may read.
        task<void> wait_to_judge(std::stop_token stop);

        task<void> wait_to_run(risk rated, std::stop_token stop);

        /// Whether it has waited for all earlier calls, and keeps the later ones waiting.
        bool runs_alone() const { return runs_alone_; }

    private:
        task<void> wait_for_state(std::stop_token stop);
        task<async::wait_end>
        wait_until_first(std::stop_token stop,
                         clock::time_point deadline = clock::time_point::max());

        scheduler& owner_;
        std::list<queued_call>::iterator place_;
        bool runs_alone_ = false;
    };

private:
    void wake_next();
    state_use state_use_of_reads(const tool& next) const;

    const registry& offered_;
    const plugin_session& plugins_;
    std::list<queued_call> queue_; // Running reads, then at most one other active call.
    bool has_timed_out_ = false;   // One slow call must not delay each of the others.
};

} // namespace belay::gate
