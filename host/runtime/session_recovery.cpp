#include "runtime/session_recovery.hpp"

#include "journal/call_tracker.hpp"

#include <algorithm>

namespace belay::runtime {
namespace {

/// In a damaged journal, the lost line may be the call's `tool_start`.
gate::call_end end_of(const journal::tracked_call& call, bool is_damaged) {
    if (!call.start.empty() || is_damaged)
        return {fmt::format("The host stopped during this call{}", gate::unknown_effect),
                call_status::unknown_effect};
    if (!call.decision.empty() && text_field(call.decision, "decision") != "allow")
        return {gate::denial_message(text_field(call.decision, "by"),
                                     text_field(call.decision, "reason")),
                call_status::denied};
    if (call.decision.empty() && !call.approval_request.empty())
        return {"Not run: the host stopped while this call awaited approval, and that request is "
                "void."};
    return {"Not run: the host stopped before this call."};
}

} // namespace

recovery_state::recovery_state(const journal::contents& stored) {
    journal::call_tracker tracker;
    for (const json::object& event : stored.events) {
        tracker.read(event);
        read(event);
    }
    for (const journal::tracked_call* call : tracker.open_calls())
        if (!call->is_foreign())
            calls_.push_back({call->id, call->tool, end_of(*call, !stored.damage.empty()),
                              call->awaits_approval()});
}

std::vector<std::string> recovery_state::changes_in(const deployment& deployed) const {
    std::vector<std::string> changes;
    if (!last_start_)
        return changes;
    const std::string_view file = text_field(*last_start_, "manifest");
    const std::string& file_now = deployed.manifest().files.front().native();
    if (text_field(*last_start_, "manifest_digest") != deployed.manifest_digest())
        changes.push_back(
            fmt::format("the manifest has changed since this session last ran: {}",
                        file == file_now ? file_now : fmt::format("{} is now {}", file, file_now)));
    const std::string_view workspace = text_field(*last_start_, "workspace");
    if (workspace != deployed.manifest().workspace.native())
        changes.push_back(
            fmt::format("the workspace has changed since this session last ran: {} is now {}",
                        workspace, deployed.manifest().workspace.native()));
    return changes;
}

void recovery_state::read(const json::object& event) {
    const event_type type = journal::type_of(event);
    if (type == event_type::session_start) {
        last_start_ = &event;
    } else if (type == event_type::prompt) {
        has_prompt_ = true;
    } else if (type == event_type::assistant || type == event_type::result) {
        contexts_.clear(); // What is left was dropped on purpose, as with a refused prompt.
    } else if (type == event_type::context || type == event_type::context_held) {
        read_context_event(type, event);
    }
}

void recovery_state::read_context_event(event_type type, const json::object& event) {
    gate::added_context given{std::string(text_field(event, "by")),
                              std::string(text_field(event, "text"))};
    std::erase_if(contexts_, [&](const gate::added_context& held) {
        return held.by == given.by && held.text == given.text;
    });
    if (type == event_type::context_held)
        contexts_.push_back(std::move(given));
}

} // namespace belay::runtime
