#include "audit/recheck.hpp"

#include "gate/turn_hooks.hpp"
#include "journal/writer.hpp"
#include "model/fields.hpp"
#include "runtime/claude_policy.hpp"
#include "support/claude/tools.hpp"

namespace belay::audit {
namespace {

json::value seq_of(const json::object& event) {
    return event.contains("seq") ? event.at("seq") : json::value();
}

stance stance_in(const json::object& event) {
    stance stored{std::string(text_field(event, "decision")), std::string(text_field(event, "by")),
                  std::string(text_field(event, "reason"))};
    if (stored.reason.starts_with(gate::nobody_to_ask)) {
        stored.decision = "ask";
        stored.reason.erase(0, gate::nobody_to_ask.size());
    }
    return stored;
}

stance invalid(std::string_view why) {
    return {"invalid", "", std::string(why)};
}

/// Claude Code's names for the tools that it ran, if `belay hook` wrote these events.
std::vector<std::string> foreign_tools_in(std::span<const json::object> events) {
    std::set<std::string> names;
    for (const json::object& event : events) {
        if (!event.contains("agent"))
            continue;
        const claude::tool* shared = claude::find_belay_tool(text_field(event, "tool"));
        names.emplace(shared ? shared->name : text_field(event, "tool"));
    }
    return {names.begin(), names.end()};
}

} // namespace

task<void> recheck::put_through(runtime::deployment& deployed, std::span<const json::object> events,
                                std::stop_token stop) {
    // An id of its own keeps hooks away from what they hold for the real session.
    journal::event_stream stream(journal::new_session_id(), deployed.policy().secrets);
    const std::filesystem::path folder = deployed.state_folder() / "sessions" / stream.session_id();
    gate::plugin_session plugins(stream, deployed.manifest().workspace, folder, true);
    std::optional<runtime::claude_policy> foreign;
    if (const auto tools = foreign_tools_in(events); !tools.empty())
        foreign.emplace(deployed, tools, deployed.manifest().workspace);
    gate::tool_gate gate(foreign ? foreign->rules() : deployed.policy(), plugins, nullptr);
    for (const json::object& state : states_)
        plugins.apply(state);
    stream.subscribe([&](const journal::event& event) {
        if (event.type == "state")
            plugins.apply(states_.emplace_back(event.fields));
    });

    std::string_view source = "new";
    for (const json::object& event : events) {
        const std::string_view type = text_field(event, "type");
        if (stop.stop_requested())
            break;
        if (type == "session_start") {
            source = seq_of(event) == 0 ? "new" : "resumed";
        } else if (type == "prompt") {
            const std::string text(text_field(event, "text"));
            const auto refusal =
                co_await gate::submit_prompt(plugins, gate.offered(), text, source, stop);
            source = "continued";
            if (refusal)
                changes_.push_back({.seq = seq_of(event),
                                    .input = json::value(text),
                                    .before = {"allow"},
                                    .after = {"refuse", refusal->by, refusal->reason}});
        } else if (type == "assistant") {
            read_proposals(event);
        } else if (type == "approval_request" || type == "tool_decision") {
            const stance before = stance_in(event);
            co_await judge(gate, event, before, stop);
        } else if (type == "tool_start") {
            call_of(event).ran = true;
        } else if (type == "tool_result") {
            co_await finish(gate, event, stop);
        } else if (type == "state" && !event.contains("hook")) { // Hooks make theirs anew.
            plugins.apply(states_.emplace_back(event));
        }
    }
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
}

// A decision holds the input as the old hooks rewrote it. The new ones must see the model's own.
void recheck::read_proposals(const json::object& reply) {
    for (const json::value& item : array_field(reply, "tool_calls")) {
        if (const json::object* call = item.if_object()) {
            const std::string id(text_field(*call, "id"));
            open_calls_[id] = {{id, std::string(text_field(*call, "name")),
                                object_field(*call, "input"),
                                std::string(text_field(*call, "defect"))}};
        }
    }
}

recheck::stored_call& recheck::call_of(const json::object& event) {
    const std::string id(text_field(event, "call_id"));
    const auto [known, is_new] = open_calls_.try_emplace(id);
    if (is_new)
        known->second.proposed = {id, std::string(text_field(event, "tool")),
                                  object_field(event, "input")};
    return known->second;
}

task<void> recheck::judge(gate::tool_gate& gate, const json::object& event, stance before,
                          std::stop_token stop) {
    stored_call& call = call_of(event);
    if (std::exchange(call.was_judged, true)) // This is a person's answer to the `ask`.
        co_return;
    ++calls_;
    const result<gate::judged_call> judged = co_await gate.judge(call.proposed, stop);
    stance after = judged ? stance{std::string(name_of(judged->ruling.decision)), judged->ruling.by,
                                   judged->ruling.reason}
                          : invalid(judged.error().message);
    if (after.decision != before.decision)
        changes_.push_back({seq_of(event), call.proposed.id, call.proposed.name,
                            json::value(call.proposed.input), std::move(before), std::move(after)});
}

task<void> recheck::finish(gate::tool_gate& gate, const json::object& result,
                           std::stop_token stop) {
    const auto known = open_calls_.find(text_field(result, "call_id"));
    if (known == open_calls_.end()) // With no model, an invalid call's input is not stored.
        co_return;
    const stored_call& call = known->second;
    const std::string_view content = text_field(result, "content");
    if (call.ran || result.contains("agent")) {
        const gate::tool_output output{std::string(content), model::flag_field(result, "is_error")};
        static_cast<void>(co_await gate.review(call.proposed, output, stop)); // For their state.
    } else if (content.starts_with("Unknown tool") || content.starts_with("Invalid input")) {
        const stance before = invalid(content);
        co_await judge(gate, result, before, stop);
    }
    open_calls_.erase(known);
}

} // namespace belay::audit
