// What a model answers, whoever serves it.
#pragma once

#include <belay/json.hpp>

#include <optional>
#include <string>
#include <vector>

namespace belay::model {

struct tool_call {
    std::string id; ///< Never empty, and unique in the session.
    std::string name;
    json::object input;

    /// Why the arguments could not be read, quoting them. Such a call must not run.
    std::string defect;
};

struct reply {
    std::string text;
    std::vector<tool_call> tool_calls;

    /// Set if the reply is not an answer and has no call to run, as when it was cut short or wrote
    /// a call as prose: what to tell the model.
    std::string correction;

    /// Set if the model or its provider declined: why.
    std::optional<std::string> refusal;
};

} // namespace belay::model
