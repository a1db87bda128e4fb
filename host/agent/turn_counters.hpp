// What a turn has done so far, and the limits on that.
#pragma once

#include "gate/gate.hpp"
#include "model/spend.hpp"

namespace belay::agent {

class turn_counters {
public:
    /// Tokens and cost are the session's, so that resuming does not lift a cap.
    turn_counters(const manifest::limits& limits, const model::spend& spent);

    /// A well-formed reply gives back the continuations that the malformed ones before it used.
    void count_step(const model::reply& reply);

    /// What to tell the model, if it keeps repeating this call.
    std::optional<std::string> count_call(const model::tool_call& call, const gate::call_end& end);

    /// Counts one continuation (an answer sent back to the model). False if the limit is reached.
    bool use_continuation();

    /// Why the model may not be asked again.
    std::optional<std::string> exceeded_limit() const;

    /// True on the last step, and while the model keeps repeating a call.
    bool is_answer_due() const {
        return steps_ + 1 >= limits_.max_steps || repeated_at_step_ == steps_;
    }

    std::int64_t steps() const { return steps_; }
    std::int64_t continuations() const { return continuations_; }

    /// For Stop hooks.
    json::object totals() const;

private:
    struct past_call {
        std::string tool;
        json::object input;
        std::optional<std::size_t> result; ///< Its hash; none if the call failed.
        int times = 0;
        std::int64_t last_step = 0;
    };

    const manifest::limits& limits_;
    const model::spend& spent_;
    std::int64_t steps_ = 0;
    std::int64_t continuations_ = 0;
    std::int64_t malformed_in_a_row_ = 0;
    std::optional<std::int64_t> repeated_at_step_;
    std::int64_t calls_ = 0;
    std::int64_t denials_ = 0;
    std::int64_t errors_ = 0;
    std::vector<past_call> recent_;
    std::string stuck_on_;
};

} // namespace belay::agent
