#include "runtime/session_recovery.hpp"

#include <algorithm>

namespace belay::runtime {
namespace {

constexpr std::string_view not_run = "Not run: the host stopped before this call.";
constexpr std::string_view not_approved =
    "Not run: the host stopped while this call awaited approval, and that request is void.";

std::string cut_off() {
    return fmt::format("The host stopped during this call{}", gate::unknown_effect);
}

} // namespace

loose_ends::loose_ends(const journal::contents& stored) {
    for (const json::object& event : stored.events)
        read(event);
    if (!stored.damage.empty()) // The line that said so may be the one that is lost.
        for (open_call& call : calls_)
            call.result = cut_off();
}

std::vector<std::string> loose_ends::changes_in(const deployment& deployed) const {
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

void loose_ends::read(const json::object& event) {
    const std::string_view type = text_field(event, "type");
    if (type == "session_start") {
        last_start_ = &event;
    } else if (type == "prompt") {
        has_prompt_ = true;
    } else if (type == "assistant" || type == "result") {
        contexts_.clear(); // What is left was dropped on purpose, as with a refused prompt.
        for (const json::value& call : array_field(event, "tool_calls"))
            if (const json::object* fields = call.if_object())
                open(text_field(*fields, "id"), text_field(*fields, "name"));
    } else if (type == "context" || type == "context_held") {
        read_context_event(type, event);
    } else if (!event.contains("agent")) {
        read_call_event(type, event);
    }
}

void loose_ends::read_call_event(std::string_view type, const json::object& event) {
    const std::string_view id = text_field(event, "call_id");
    const std::string_view tool = text_field(event, "tool");
    if (type == "approval_request") {
        open_call& call = open(id, tool);
        call.awaits_approval = true;
        call.result = not_approved;
    } else if (type == "approval_voided") {
        open(id, tool).awaits_approval = false;
    } else if (type == "tool_decision") {
        open_call& call = open(id, tool);
        call.awaits_approval = false;
        call.result = text_field(event, "decision") == "allow"
                          ? std::string(not_run)
                          : fmt::format("Denied by {}: {}", text_field(event, "by"),
                                        text_field(event, "reason"));
    } else if (type == "tool_start") {
        open(id, tool).result = cut_off();
    } else if (type == "tool_result") {
        std::erase_if(calls_, [id](const open_call& call) { return call.id == id; });
    }
}

void loose_ends::read_context_event(std::string_view type, const json::object& event) {
    gate::added_context given{std::string(text_field(event, "by")),
                              std::string(text_field(event, "text"))};
    std::erase_if(contexts_, [&](const gate::added_context& held) {
        return held.by == given.by && held.text == given.text;
    });
    if (type == "context_held")
        contexts_.push_back(std::move(given));
}

loose_ends::open_call& loose_ends::open(std::string_view id, std::string_view tool) {
    const auto known = std::ranges::find(calls_, id, &open_call::id);
    if (known != calls_.end())
        return *known;
    calls_.push_back({std::string(id), std::string(tool), std::string(not_run)});
    return calls_.back();
}

} // namespace belay::runtime
