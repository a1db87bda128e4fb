// What a model is shown. The history is built from a session's events, live or stored.
#pragma once

#include "model/reply.hpp"

namespace belay::model {

struct tool_offer {
    std::string name;
    std::string description;
    json::value input_schema;
};

/// The part that all sessions of a deployment share.
struct briefing {
    std::string system_prompt;
    std::vector<tool_offer> tools;
};

class conversation {
public:
    /// `opening` must outlive the conversation.
    explicit conversation(const briefing& opening);

    /// Reads `prompt`, `context`, `assistant`, `tool_result` and `compaction`, and skips the rest.
    void apply(const json::object& event);

    /// The calls of the last reply that have no result yet.
    std::vector<tool_call> unanswered_calls() const;
};

} // namespace belay::model
