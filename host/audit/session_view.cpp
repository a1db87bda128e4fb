#include "audit/session_view.hpp"

#include "support/json/fields.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

namespace belay::audit {
namespace {

timeline_item ending_of(const json::object& result) {
    const json::object& refusal = object_field(result, "refusal");
    if (!refusal.empty())
        return {.title = fmt::format("refusal by {}", text_field(refusal, "by")),
                .text = std::string(text_field(refusal, "reason"))};
    const std::string_view error = text_field(result, "error");
    return {.title = std::string(text_field(result, "outcome")),
            .text = std::string(error.empty() ? text_field(result, "text") : error)};
}

/// The title is empty for an event that is stored only for resuming.
timeline_item item_for(event_type type, const json::object& event) {
    const auto field = [&](std::string_view key) { return std::string(text_field(event, key)); };
    if (type == event_type::session_start && flag_field(event, "resumed"))
        return {.title = "resumed",
                .text = fmt::format("with {} in {}", field("manifest"), field("workspace"))};
    if (type == event_type::prompt)
        return {.title =
                    event.contains("prompted_by") ? "prompt by " + field("prompted_by") : "prompt",
                .text = field("text")};
    if (type == event_type::context)
        return {.title = (flag_field(event, "sent_back") ? "sent back by " : "context from ") +
                         field("by"),
                .text = field("text")};
    if (type == event_type::assistant && !support::trim(field("text")).empty())
        return {.title = "model " + field("model"), .text = field("text")};
    if (type == event_type::note)
        return {.title = "note from " + field("plugin"), .text = field("text")};
    if (type == event_type::hook_failed)
        return {.title = fmt::format("{} hook of {} failed", field("hook"), field("plugin")),
                .text = field("reason")};
    if (type == event_type::model_retry)
        return {.title = "retry of " + field("model"), .text = field("reason")};
    if (type == event_type::model_fallback)
        return {.title = "fallback to " + field("to"), .text = field("reason")};
    if (type == event_type::model_tool_calling)
        return {.title = "switch to " + field("mode") + " tool calls", .text = field("reason")};
    if (type == event_type::compaction)
        return {.title = "history compacted", .text = field("reason")};
    return type == event_type::result ? ending_of(event) : timeline_item();
}

class timeline_builder {
public:
    explicit timeline_builder(session_view& view) : view_(view) {}

    void read(const json::object& event) {
        const event_type type = journal::type_of(event);
        if (const journal::tracked_call* call = calls_.read(event)) {
            const auto [place, is_new] = positions_.emplace(call->number, view_.timeline.size());
            if (is_new)
                view_.timeline.push_back({std::string(text_field(event, "time")), type});
            view_.timeline[place->second].call = *call;
        } else if (timeline_item next = item_for(type, event); !next.title.empty()) {
            next.time = text_field(event, "time");
            next.type = type;
            view_.timeline.push_back(std::move(next));
        }

        if (model::is_charge(event))
            view_.spent.add(event);
        if (event.contains("agent") ||
            (type == event_type::result && object_field(event, "usage").empty()))
            view_.is_foreign = true;
        if (type == event_type::session_start && view_.first_start.empty())
            view_.first_start = event;
        if (type == event_type::prompt && view_.task.empty())
            view_.task = text_field(event, "text");
        if (type == event_type::prompt || type == event_type::result)
            view_.last_result = type == event_type::result ? event : json::object();
    }

private:
    session_view& view_;
    journal::call_tracker calls_;
    std::map<std::size_t, std::size_t> positions_; // In the timeline, by the call's number.
};

} // namespace

std::string_view state_of(const journal::tracked_call& call) {
    if (call.is_denied())
        return "denied";
    const std::optional<call_status> status = call.status();
    if (!status)
        return call.start.empty() ? "pending" : "started";
    if (status == call_status::invalid || status == call_status::not_run)
        return "not run";
    return status == call_status::unknown_effect ? "unknown effect" : name_of(*status);
}

result<session_view> session_view::read(const store::stored_journal& source) {
    auto found = source.examine();
    if (!found)
        return found.error();
    session_view view{.location = source.location(), .stored = std::move(*found)};
    timeline_builder reader(view);
    for (const json::object& event : view.stored.events) {
        reader.read(event);
        if (view.id.empty())
            view.id = text_field(event, "session_id");
    }
    const auto& damage = view.stored.damage;
    if (view.id.empty() && !damage.empty() && !damage.front().is_unfinished_write())
        return fail("{} is not a journal: expected a session's events, one a line, with LF or CRLF",
                    source.location());
    if (view.id.empty())
        view.id = source.id();

    view.spent.unpriced_replies += view.is_foreign ? 1 : 0;

    const bool has_prompt = !view.task.empty();
    for (const timeline_item& item : view.timeline) {
        if (!item.call)
            continue;
        // `final_answer` and `refuse` are not counted: they are answers, and bypass the gate.
        view.calls +=
            !item.call->decision.empty() || item.call->status() != call_status::ran ? 1 : 0;
        view.denials += item.call->is_denied() ? 1 : 0;
        if (view.task.empty())
            view.task = item.call->tool + ' ' + support::to_json_text(item.call->input());
    }
    view.outcome = text_field(view.last_result, "outcome");
    if (view.outcome.empty() && source.has_writer())
        view.outcome = "running";
    else if (view.outcome.empty())
        view.outcome = has_prompt || view.calls == 0 ? "interrupted" : "calls";
    return view;
}

json::object session_view::summary() const {
    json::object fields{
        {"session_id", id},
        {"journal", location},
        {"started", text_field(first_start, "time")},
        {"last_event", stored.events.empty() ? "" : text_field(stored.events.back(), "time")},
        {"manifest", text_field(first_start, "manifest")},
        {"workspace", text_field(first_start, "workspace")},
        {"task", support::shorten(task, 1000)},
        {"outcome", outcome},
        {"calls", calls},
        {"denials", denials},
        {"usage", spent.used.to_json()},
        {"cost_usd", json::value_from(spent.cost_usd())},
        {"intact", stored.damage.empty()},
        {"head", stored.head()}};
    if (is_foreign)
        fields["usage"] = nullptr;
    return fields;
}

std::string describe_answer(const json::object& answer) {
    std::vector<std::string> parts;
    if (answer.contains("failed"))
        parts.emplace_back("failed");
    if (answer.contains("decision"))
        parts.emplace_back(text_field(answer, "decision"));
    if (answer.contains("risk"))
        parts.push_back(fmt::format("rates it {}", text_field(answer, "risk")));
    if (answer.contains("rewrote"))
        parts.emplace_back("rewrites the input");
    if (parts.empty())
        parts.emplace_back("no opinion");
    if (answer.contains("outdated"))
        parts.emplace_back("on an earlier input");
    const std::string_view reason = text_field(answer, "reason");
    return fmt::format("{}{}{}", fmt::join(parts, ", "), reason.empty() ? "" : ": ", reason);
}

std::string decider_of(const json::object& event) {
    const std::string_view name = text_field(event, "answered_by");
    return fmt::format("{}{}{}", text_field(event, "by"), name.empty() ? "" : " ", name);
}

std::string dollars(std::optional<double> cost) {
    return cost ? fmt::format("${:.6f}", *cost) : "unknown";
}

std::string date_and_time(std::string_view time) {
    return fmt::format("{} {}", time.substr(0, time.find('T')), time_of_day(time));
}

std::string time_of_day(std::string_view time) {
    return std::string(time.substr(time.find('T') + 1, std::string_view("hh:mm:ss").size()));
}

} // namespace belay::audit
