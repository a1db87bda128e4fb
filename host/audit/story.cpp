#include "audit/story.hpp"

#include "gate/gate.hpp"
#include "journal/writer.hpp"
#include "model/fields.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

namespace belay::audit {
namespace {

using model::flag_field;

moment ending_of(const json::object& result) {
    const json::object& refusal = object_field(result, "refusal");
    if (!refusal.empty())
        return {.title = fmt::format("refusal by {}", text_field(refusal, "by")),
                .text = std::string(text_field(refusal, "reason"))};
    const std::string_view error = text_field(result, "error");
    return {.title = std::string(text_field(result, "outcome")),
            .text = std::string(error.empty() ? text_field(result, "text") : error)};
}

/// It has no title if the event only serves to rebuild the session.
moment moment_of(std::string_view type, const json::object& event) {
    const auto field = [&](std::string_view key) { return std::string(text_field(event, key)); };
    if (type == "session_start" && flag_field(event, "resumed"))
        return {.title = "resumed",
                .text = fmt::format("with {} in {}", field("manifest"), field("workspace"))};
    if (type == "prompt")
        return {.title = "prompt", .text = field("text")};
    if (type == "context")
        return {.title = (flag_field(event, "sent_back") ? "sent back by " : "context from ") +
                         field("by"),
                .text = field("text")};
    if (type == "assistant" && !support::trim(field("text")).empty())
        return {.title = "model " + field("model"), .text = field("text")};
    if (type == "note")
        return {.title = "note from " + field("plugin"), .text = field("text")};
    if (type == "hook_failed")
        return {.title = fmt::format("{} hook of {} failed", field("hook"), field("plugin")),
                .text = field("reason")};
    if (type == "model_retry")
        return {.title = "retry of " + field("model"), .text = field("reason")};
    if (type == "model_fallback")
        return {.title = "fallback to " + field("to"), .text = field("reason")};
    if (type == "model_tool_calling")
        return {.title = "switch to " + field("mode") + " tool calls", .text = field("reason")};
    if (type == "compaction")
        return {.title = "history compacted", .text = field("reason")};
    return type == "result" ? ending_of(event) : moment();
}

class narrator {
public:
    explicit narrator(story& told) : told_(told) {}

    void read(const json::object& event) {
        static const std::map<std::string_view, json::object told_call::*> parts{
            {"approval_request", &told_call::approval_request},
            {"tool_decision", &told_call::decision},
            {"tool_start", &told_call::start},
            {"tool_result", &told_call::result}};
        const std::string_view type = text_field(event, "type");
        if (const auto part = parts.find(type); part != parts.end()) {
            call_of(event).*part->second = event;
            if (type == "tool_result")
                open_.erase(text_field(event, "call_id"));
        } else if (moment next = moment_of(type, event); !next.title.empty()) {
            next.time = text_field(event, "time");
            next.type = type;
            told_.timeline.push_back(std::move(next));
        }

        if (model::is_charge(event))
            told_.spent.add(event);
        if (event.contains("agent") || (type == "result" && object_field(event, "usage").empty()))
            told_.is_foreign = true;
        for (const json::value& call : array_field(event, "tool_calls"))
            if (const json::object* fields = call.if_object())
                proposals_[text_field(*fields, "id")] = &object_field(*fields, "input");
        if (type == "session_start" && told_.first_start.empty())
            told_.first_start = event;
        if (type == "prompt" && told_.task.empty())
            told_.task = text_field(event, "text");
        if (type == "prompt" || type == "result")
            told_.last_result = type == "result" ? event : json::object();
    }

private:
    told_call& call_of(const json::object& event) {
        const std::string_view id = text_field(event, "call_id");
        const auto [place, is_new] = open_.emplace(id, told_.timeline.size());
        if (is_new) {
            told_call call{std::string(text_field(event, "tool"))};
            if (const auto proposal = proposals_.extract(id))
                call.proposed_input = *proposal.mapped();
            told_.timeline.push_back({.time = std::string(text_field(event, "time")),
                                      .type = "call",
                                      .call = std::move(call)});
        }
        return *told_.timeline[place->second].call;
    }

    story& told_;
    std::map<std::string_view, const json::object*> proposals_;
    std::map<std::string_view, std::size_t> open_; // By id, the place in the timeline.
};

} // namespace

const json::object& told_call::input() const {
    for (const json::object* event : {&decision, &approval_request})
        if (!event->empty())
            return object_field(*event, "input");
    return proposed_input;
}

bool told_call::is_denied() const {
    return text_field(decision, "decision") == "deny" ||
           text_field(decision, "decision") == "refuse";
}

std::string_view told_call::state() const {
    if (is_denied())
        return "denied";
    if (result.empty())
        return start.empty() ? "pending" : "started";
    if (!flag_field(result, "is_error"))
        return "ran";
    if (text_field(result, "content").ends_with(gate::unknown_effect))
        return "unknown effect";
    return start.empty() && !result.contains("agent") ? "not run" : "failed";
}

result<story> story::read(const std::filesystem::path& file) {
    auto found = journal::examine_file(file);
    if (!found)
        return found.error();
    story told{.file = file, .stored = std::move(*found)};
    narrator reader(told);
    for (const json::object& event : told.stored.events) {
        reader.read(event);
        if (told.id.empty())
            told.id = text_field(event, "session_id");
    }
    const auto& damage = told.stored.damage;
    if (told.id.empty() && !damage.empty() && !damage.front().is_unfinished_write())
        return fail("{} is no journal: expected a session's events, one a line, with LF or CRLF",
                    file.native());
    if (told.id.empty())
        told.id = file.stem();

    told.spent.unpriced_replies += told.is_foreign ? 1 : 0;

    const bool has_prompt = !told.task.empty();
    for (const moment& entry : told.timeline) {
        if (!entry.call)
            continue;
        // `final_answer` and `refuse` are replies in the form of calls, and pass no gate.
        told.calls += !entry.call->decision.empty() || entry.call->state() != "ran" ? 1 : 0;
        told.denials += entry.call->is_denied() ? 1 : 0;
        if (told.task.empty())
            told.task = entry.call->tool + ' ' + support::to_json_text(entry.call->input());
    }
    told.outcome = text_field(told.last_result, "outcome");
    if (told.outcome.empty() && journal::is_being_written(file))
        told.outcome = "running";
    else if (told.outcome.empty())
        told.outcome = has_prompt || told.calls == 0 ? "interrupted" : "calls";
    return told;
}

json::object story::summary() const {
    json::object fields{
        {"session_id", id},
        {"journal", file.native()},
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
