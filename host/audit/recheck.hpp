// Replays a stored session through another manifest's gate. No tool runs, and nothing is stored.
#pragma once

#include "journal/call_tracker.hpp"
#include "runtime/deployment.hpp"

namespace belay::audit {

/// A policy's decision on a call, before any person is asked.
struct recorded_decision {
    std::string decision; ///< Or `invalid`, for an unknown tool or an input that does not fit.
    std::string by;
    std::string reason;
};

struct changed_decision {
    json::value seq;
    std::string call_id; ///< This and `tool` are empty for a prompt.
    std::string tool;
    json::value input;
    recorded_decision before;
    recorded_decision after;
};

class recheck {
public:
    /// Continues after the events of the previous `replay`. Hooks keep their state from one
    /// deployment to the next, as they do when a session is resumed in another workspace.
    task<void> replay(runtime::deployment& deployed, const gate::policy& rules,
                      std::span<const json::object> events, std::stop_token stop);

    std::size_t calls() const { return calls_; }
    const std::vector<changed_decision>& changes() const { return changes_; }

private:
    task<void> replay_call_event(gate::tool_gate& gate, const journal::tracked_call& call,
                                 const json::object& event, std::stop_token stop);
    task<void> judge(gate::tool_gate& gate, const journal::tracked_call& call,
                     const json::object& event, recorded_decision before, std::stop_token stop);

    journal::call_tracker tracker_;
    std::vector<json::object> states_;
    std::size_t calls_ = 0;
    std::vector<changed_decision> changes_;
};

} // namespace belay::audit
