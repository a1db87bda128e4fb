// What tools and hooks answer. From a hook, `{}` means "no opinion".
//
// `context` is text for the model, and `note` for the user. `refuse` ends the run in a refusal
// with that reason. `reminder` is text that the model must not lose: the host repeats an entry's
// latest one after each summary of the history. An empty one removes it.
#pragma once

#include <belay/json.hpp>
#include <belay/risk.hpp>

#include <optional>
#include <string>
#include <vector>

namespace belay {

struct tool_result {
    std::string content{};
    bool is_error = false;
    json::object data{}; ///< For PostToolUse hooks. The model never sees it.
    std::optional<std::string> reminder{};

    /// With `is_error`: the work was interrupted, and may have changed something. This marks the
    /// call in the journal; tell the model in `content`.
    bool unknown_effect = false;
};

inline tool_result tool_error(std::string message) {
    return {.content = std::move(message), .is_error = true};
}

/// A call of one of the plugin's own tools, named without the manifest's `tool_prefix`.
struct proposed_call {
    std::string tool{};
    json::object input{};
};

struct prompt_answer {
    std::optional<std::string> prompt{};
    std::string context{};
    std::optional<std::string> refuse{};
    std::string note{};

    /// Up to 16. They pass the gate before the model's first turn, and it reads their results.
    std::vector<proposed_call> calls{};

    std::optional<std::string> reminder{};

    /// Alerts whose groups are equal share one diagnosis. See `hook_options::can_group`.
    std::string group{};

    /// Up to 64 other groups whose alerts may share this alert's diagnosis.
    std::vector<std::string> covers{};
};

struct verdict {
    std::optional<belay::decision> decision{};
    std::optional<belay::risk> risk{};
    std::string reason{};                ///< For the decision or the rating. The model may see it.
    std::optional<json::object> input{}; ///< Replaces the whole input.
    std::string context{};
    std::string note{};

    /// A merge patch to the state, applied only if the gate lets the call run. Count calls with it.
    json::object state_if_run{};

    /// The kinds of call that together cover this one, such as the prefixes "go build" and
    /// "go test". A person who is asked may allow them for the rest of the session.
    std::vector<std::string> approval_scopes{};

    /// Whatever its risk, the call then needs the same consent as an `unknown` one.
    bool needs_network = false;

    /// With a `destructive` rating: the loss is small and plain to see, so a person may approve it.
    bool approvable = false;
};

inline verdict deny(std::string reason) {
    return {.decision = decision::deny, .reason = std::move(reason)};
}

struct result_answer {
    std::optional<std::string> content{};
    std::optional<bool> is_error{};
    std::string context{};
    std::optional<std::string> refuse{};
    std::string note{};
};

/// Only `note` counts unless the outcome is "answer".
struct stop_answer {
    std::optional<std::string> send_back{}; ///< The model goes on, and is told this reason.
    std::optional<std::string> text{};
    std::optional<json::value> output{};
    std::optional<std::string> refuse{};
    std::string note{};
};

} // namespace belay
