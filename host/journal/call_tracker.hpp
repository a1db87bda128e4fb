// Follows each tool call through its events, from the proposal to the result.
#pragma once

#include "journal/events.hpp"

#include <map>
#include <string>
#include <vector>

namespace belay::journal {

/// The events of one call so far. Those that it has not had are empty.
struct tracked_call {
    std::size_t number = 0; ///< Its position among the tracker's calls. Ids may repeat.
    std::string id;
    std::string tool;
    json::object proposal; ///< The item of a model's or a hook's `tool_calls`.
    json::object approval_request;
    json::object decision;
    json::object start;
    json::object result;
    bool approval_voided = false;

    /// As it was judged, or else as it was proposed.
    const json::object& input() const;

    /// Before any hook rewrote it. Without a proposal, only the judged input is known.
    const json::object& original_input() const;

    /// What hooks and permissions decided, before a person was asked.
    std::string_view policy_decision() const;

    bool awaits_approval() const;
    bool is_denied() const;

    /// Whether another agent runs it, so that it has no `tool_start`.
    bool is_foreign() const;

    /// None until it has a result.
    std::optional<call_status> status() const;
};

/// Works on live events and on stored ones. It keeps only the calls that have no result yet.
class call_tracker {
public:
    /// The call that the event is about, or null. It is valid until the next `read`.
    const tracked_call* read(const json::object& event);

    /// In the order of their proposals.
    std::vector<const tracked_call*> open_calls() const;

private:
    void read_proposals(const json::array& proposals);
    tracked_call& find_or_open(const json::object& event);

    std::map<std::string, tracked_call, std::less<>> open_;
    tracked_call finished_;
    std::size_t calls_seen_ = 0;
};

} // namespace belay::journal
