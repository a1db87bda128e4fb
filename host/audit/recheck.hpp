// A stored session, put through another manifest's gate. No tool runs, and nothing is stored.
#pragma once

#include "runtime/deployment.hpp"

namespace belay::audit {

/// What a policy says of a call, before any person is asked.
struct stance {
    std::string decision; ///< Or `invalid`, for an unknown tool or an input that does not fit.
    std::string by;
    std::string reason;
};

struct changed_decision {
    json::value seq;
    std::string call_id; ///< This and `tool` are empty for a prompt.
    std::string tool;
    json::value input;
    stance before;
    stance after;
};

class recheck {
public:
    /// Goes on from the last events that it was given. Hooks keep their state from one deployment
    /// to the next, as they do when a session is resumed in another workspace.
    task<void> put_through(runtime::deployment& deployed, std::span<const json::object> events,
                           std::stop_token stop);

    std::size_t calls() const { return calls_; }
    const std::vector<changed_decision>& changes() const { return changes_; }

private:
    struct stored_call {
        model::tool_call proposed;
        bool was_judged = false;
        bool ran = false;
    };

    void read_proposals(const json::object& reply);
    stored_call& call_of(const json::object& event);
    task<void> judge(gate::tool_gate& gate, const json::object& event, stance before,
                     std::stop_token stop);
    task<void> finish(gate::tool_gate& gate, const json::object& result, std::stop_token stop);

    std::map<std::string, stored_call, std::less<>> open_calls_;
    std::vector<json::object> states_;
    std::size_t calls_ = 0;
    std::vector<changed_decision> changes_;
};

} // namespace belay::audit
