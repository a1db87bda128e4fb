#include "journal/events.hpp"

#include <algorithm>
#include <array>

namespace belay::journal {
namespace {

// Both in the order of their enums.
constexpr auto event_type_names = std::to_array<std::string_view>(
    {"unknown",         "session_start", "prompt",         "context",
     "assistant",       "hook_calls",    "result",         "approval_request",
     "approval_voided", "tool_decision", "tool_start",     "tool_result",
     "state",           "context_held",  "reminder",       "note",
     "hook_failed",     "model_retry",   "model_fallback", "model_tool_calling",
     "compaction",      "text_delta",    "thinking_delta", "tool_progress",
     "session_end"});
constexpr auto call_status_names = std::to_array<std::string_view>(
    {"ran", "failed", "unknown_effect", "denied", "invalid", "not_run"});

static_assert(event_type_names.size() == static_cast<std::size_t>(event_type::session_end) + 1);
static_assert(call_status_names.size() == static_cast<std::size_t>(call_status::not_run) + 1);

} // namespace

std::string_view name_of(event_type type) {
    return event_type_names[static_cast<std::size_t>(type)];
}

event_type parse_event_type(std::string_view name) {
    const auto* found = std::ranges::find(event_type_names, name);
    return found == event_type_names.end()
               ? event_type::unknown
               : static_cast<event_type>(found - event_type_names.begin());
}

event_type type_of(const json::object& event) {
    return parse_event_type(text_field(event, "type"));
}

std::string_view name_of(call_status status) {
    return call_status_names[static_cast<std::size_t>(status)];
}

std::optional<call_status> parse_call_status(std::string_view name) {
    const auto* found = std::ranges::find(call_status_names, name);
    if (found == call_status_names.end())
        return std::nullopt;
    return static_cast<call_status>(found - call_status_names.begin());
}

} // namespace belay::journal
