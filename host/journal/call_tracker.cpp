#include "journal/call_tracker.hpp"

#include "support/json/fields.hpp"

#include <algorithm>

namespace belay::journal {
namespace {

// Journals written by 0.1.0 lack `status` and `policy_decision`. These two functions derive them
// from that release's fixed messages.

call_status status_in_release_0_1(const tracked_call& call) {
    const std::string_view content = text_field(call.result, "content");
    if (call.is_denied())
        return call_status::denied;
    if (!flag_field(call.result, "is_error"))
        return call_status::ran;
    for (const char* phrase : {"The call is of unknown effect: ", " Its effect is unknown: "})
        if (content.find(phrase) != content.npos)
            return call_status::unknown_effect;
    if (!call.start.empty() || call.is_foreign())
        return call_status::failed;
    const bool is_invalid =
        content.starts_with("Unknown tool") || content.starts_with("Invalid input");
    return is_invalid ? call_status::invalid : call_status::not_run;
}

std::string_view policy_decision_in_release_0_1(const json::object& decision) {
    const bool was_ask = text_field(decision, "reason")
                             .starts_with("it needs approval and there is nobody to ask: ");
    return was_ask ? "ask" : text_field(decision, "decision");
}

} // namespace

const json::object& tracked_call::input() const {
    for (const json::object* event : {&decision, &approval_request})
        if (!event->empty())
            return object_field(*event, "input");
    return object_field(proposal, "input");
}

const json::object& tracked_call::original_input() const {
    return proposal.empty() ? input() : object_field(proposal, "input");
}

std::string_view tracked_call::policy_decision() const {
    if (!approval_request.empty())
        return "ask";
    const std::string_view stored = text_field(decision, "policy_decision");
    return stored.empty() ? policy_decision_in_release_0_1(decision) : stored;
}

bool tracked_call::awaits_approval() const {
    return !approval_request.empty() && decision.empty() && !approval_voided;
}

bool tracked_call::is_denied() const {
    const std::string_view decided = text_field(decision, "decision");
    return decided == "deny" || decided == "refuse";
}

bool tracked_call::is_foreign() const {
    return decision.contains("agent") || result.contains("agent");
}

std::optional<call_status> tracked_call::status() const {
    if (result.empty())
        return std::nullopt;
    const auto stored = parse_call_status(text_field(result, "status"));
    return stored ? *stored : status_in_release_0_1(*this);
}

const tracked_call* call_tracker::read(const json::object& event) {
    const auto store_as = [&](json::object tracked_call::* stage) {
        tracked_call& call = find_or_open(event);
        call.*stage = event;
        return &call;
    };
    switch (type_of(event)) {
    case event_type::assistant:
    case event_type::hook_calls:
        read_proposals(array_field(event, "tool_calls"));
        return nullptr;
    case event_type::approval_request:
        return store_as(&tracked_call::approval_request);
    case event_type::approval_voided: {
        tracked_call& call = find_or_open(event);
        call.approval_voided = true;
        return &call;
    }
    case event_type::tool_decision:
        return store_as(&tracked_call::decision);
    case event_type::tool_start:
        return store_as(&tracked_call::start);
    case event_type::tool_result:
        finished_ = std::move(*store_as(&tracked_call::result));
        open_.erase(finished_.id);
        return &finished_;
    default:
        return nullptr;
    }
}

std::vector<const tracked_call*> call_tracker::open_calls() const {
    std::vector<const tracked_call*> calls;
    calls.reserve(open_.size());
    for (const auto& [id, call] : open_)
        calls.push_back(&call);
    std::ranges::sort(calls, {}, &tracked_call::number);
    return calls;
}

void call_tracker::read_proposals(const json::array& proposals) {
    for (const json::value& item : proposals) {
        if (const json::object* proposal = item.if_object()) {
            const std::string id(text_field(*proposal, "id"));
            open_[id] = {calls_seen_++, id, std::string(text_field(*proposal, "name")), *proposal};
        }
    }
}

tracked_call& call_tracker::find_or_open(const json::object& event) {
    const std::string id(text_field(event, "call_id"));
    const auto [place, is_new] = open_.try_emplace(id);
    if (is_new)
        place->second = {calls_seen_++, id, std::string(text_field(event, "tool"))};
    return place->second;
}

} // namespace belay::journal
