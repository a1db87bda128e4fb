// Every type of event, and the fields that code branches on. docs/events.md lists all fields.
#pragma once

#include <belay/json.hpp>

#include <optional>
#include <string_view>

namespace belay::journal {

/// Each name is the event's `type` as it is written.
enum class event_type {
    unknown, ///< A type from a later release, or none. Readers skip it.

    session_start, ///< A process opened the session, for the first time or to resume it.
    prompt,        ///< What the user asked, as the hooks left it.
    context,       ///< Text for the model, from a hook or the host.
    assistant,     ///< A model's reply, with the calls that it proposes.
    hook_calls,    ///< The calls that a hook proposes before the model's first turn.
    result,        ///< The last event of a run.

    // The life of a call, in order. `call_tracker` follows it.
    approval_request,
    approval_voided, ///< A resume found the request unanswered.
    tool_decision,
    tool_start, ///< From here on, the call may have had its effect.
    tool_result,

    state,        ///< A merge patch to a plugin's state.
    context_held, ///< A hook's context that the model has not been given yet.
    reminder,     ///< A plugin's text for the model, which is repeated after a compaction.
    note,         ///< Text for the user.
    hook_failed,

    model_retry,
    model_fallback,
    model_tool_calling, ///< The model is now asked for its calls in another way.
    compaction,

    // Shown live, and not stored.
    text_delta,
    thinking_delta,
    tool_progress,

    session_end, ///< Sent only to the observers that ask for it.
};

std::string_view name_of(event_type type);
event_type parse_event_type(std::string_view name);
event_type type_of(const json::object& event);

/// The `status` of a `tool_result`.
enum class call_status {
    ran,
    failed,
    unknown_effect, ///< It was interrupted, and may have changed something.
    denied,
    invalid, ///< The tool is unknown, or the input does not fit its schema.
    not_run, ///< The run ended first.
};

std::string_view name_of(call_status status);
std::optional<call_status> parse_call_status(std::string_view name);

} // namespace belay::journal

namespace belay {
using journal::call_status;
using journal::event_type;
} // namespace belay
