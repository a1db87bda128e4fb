#include "audit/recheck.hpp"

#include "gate/turn_hooks.hpp"
#include "runtime/session.hpp"
#include "support/json/fields.hpp"

namespace belay::audit {
namespace {

json::value seq_of(const json::object& event) {
    return event.contains("seq") ? event.at("seq") : json::value();
}

/// A decision holds the input as the old hooks rewrote it. The new hooks must see the original.
model::tool_call as_proposed(const journal::tracked_call& call) {
    return {call.id, call.tool, call.original_input(),
            std::string(text_field(call.proposal, "defect"))};
}

recorded_decision invalid(std::string_view why) {
    return {"invalid", "", std::string(why)};
}

} // namespace

task<void> recheck::replay(runtime::deployment& deployed, const gate::policy& rules,
                           std::span<const json::object> events, std::stop_token stop) {
    const auto dry_run = runtime::session::scratch(deployed, rules);
    gate::plugin_session& plugins = dry_run->plugins();
    gate::tool_gate& gate = dry_run->tool_gate();
    for (const json::object& state : states_)
        plugins.apply(state);
    dry_run->events().subscribe([&](const journal::event& event) {
        if (event.type == event_type::state)
            states_.push_back(event.fields);
    });

    std::string_view source = "new";
    for (const json::object& event : events) {
        const event_type type = journal::type_of(event);
        if (stop.stop_requested())
            break;
        if (const journal::tracked_call* call = tracker_.read(event)) {
            co_await replay_call_event(gate, *call, event, stop);
        } else if (type == event_type::session_start) {
            source = seq_of(event) == 0 ? "new" : "resumed";
            plugins.apply(
                {{"type", name_of(type)}, {"prompted_by", text_field(event, "prompted_by")}});
        } else if (type == event_type::prompt) {
            const std::string text(text_field(event, "text"));
            const auto refusal =
                co_await gate::submit_prompt(plugins, gate.offered(), text, source, stop);
            source = "continued";
            if (refusal)
                changes_.push_back({.seq = seq_of(event),
                                    .input = json::value(text),
                                    .before = {"allow"},
                                    .after = {"refuse", refusal->by, refusal->reason}});
        } else if (type == event_type::state && !event.contains("hook")) { // Hooks re-emit theirs.
            plugins.apply(states_.emplace_back(event));
        }
    }
}

task<void> recheck::replay_call_event(gate::tool_gate& gate, const journal::tracked_call& call,
                                      const json::object& event, std::stop_token stop) {
    const event_type type = journal::type_of(event);
    // A decision that follows a request is a person's answer, and not the policy's.
    if (type == event_type::approval_request ||
        (type == event_type::tool_decision && call.approval_request.empty())) {
        const recorded_decision before{std::string(call.policy_decision()),
                                       std::string(text_field(event, "by")),
                                       std::string(text_field(event, "reason"))};
        co_await judge(gate, call, event, before, stop);
    }
    // A call that was neither proposed nor judged has no stored input.
    if (type != event_type::tool_result || (call.proposal.empty() && call.decision.empty()))
        co_return;
    const std::string_view content = text_field(event, "content");
    if (!call.start.empty() || call.is_foreign()) { // PostToolUse hooks may keep state.
        const model::tool_call proposed = as_proposed(call);
        const gate::tool_output output{std::string(content), flag_field(event, "is_error")};
        static_cast<void>(co_await gate.review(proposed, output, stop));
    } else if (call.status() == call_status::invalid) {
        const recorded_decision before = invalid(content);
        co_await judge(gate, call, event, before, stop);
    }
}

task<void> recheck::judge(gate::tool_gate& gate, const journal::tracked_call& call,
                          const json::object& event, recorded_decision before,
                          std::stop_token stop) {
    ++calls_;
    const model::tool_call proposed = as_proposed(call);
    const result<gate::judged_call> judged = co_await gate.judge(proposed, stop);
    recorded_decision after = judged
                                  ? recorded_decision{std::string(name_of(judged->ruling.decision)),
                                                      judged->ruling.by, judged->ruling.reason}
                                  : invalid(judged.error().message);
    if (after.decision != before.decision)
        changes_.push_back({seq_of(event), proposed.id, proposed.name, json::value(proposed.input),
                            std::move(before), std::move(after)});
}

} // namespace belay::audit
