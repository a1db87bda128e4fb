#include "gate/tool_hooks.hpp"

#include "support/json/json_text.hpp"

namespace belay::gate {
namespace {

void deny(hook_result& given, std::string reason) {
    if (given.decision < decision::deny) {
        given.decision = decision::deny;
        given.reason = std::move(reason);
    }
}

/// Asks PreToolUse hooks about one call, and keeps track of which input each answer was about.
class pre_tool_pass {
public:
    pre_tool_pass(plugin_session& session, const std::filesystem::path& workspace, valid_call& call)
        : session_(session), workspace_(workspace), call_(call) {}

    /// True if the hook changed the input.
    task<bool> ask(const hook& asked, bool may_rewrite, std::stop_token stop) {
        if (payload_.empty() || !may_rewrite) {
            json::object payload = call_.payload(call_.tool->listed.risk);
            if (!may_rewrite)
                payload["asked_before"] = true;
            payload_ = support::to_json_text(payload);
        }
        const hook_answer answer = co_await session_.ask(asked, payload_, stop);
        hook_results_.push_back(answer.failed ? failed(asked, answer)
                                              : read(asked, answer.fields, may_rewrite));
        co_return hook_results_.back().rewrote;
    }

    std::vector<hook_result> hook_results() && { return std::move(hook_results_); }

private:
    static hook_result failed(const hook& asked, const hook_answer& answer) {
        hook_result given{.plugin = asked.name(), .failed = true};
        if (answer.blocking_failure)
            deny(given, *answer.blocking_failure);
        return given;
    }

    hook_result read(const hook& asked, const json::object& answer, bool may_rewrite) {
        hook_result given{asked.name(), parse_decision(text_field(answer, "decision")),
                          parse_risk(text_field(answer, "risk")),
                          field_or<std::string>(answer, "reason")};
        given.needs_network =
            field_or(answer, "needs_network", false) && !call_.tool->listed.network_configured;
        given.approvable = field_or(answer, "approvable", false);
        given.approval_scopes = field_or<std::vector<std::string>>(answer, "approval_scopes");
        if (const json::value* proposed = answer.if_contains("input")) {
            auto input = check_input(call_.tool->input, *proposed, workspace_);
            if (!input)
                return reject_rewrite(asked, given, input.error());
            const bool changes = input->fields != call_.input.fields;
            if (changes && !may_rewrite) {
                deny(given, "it would change the input again after another hook rewrote it");
            } else if (changes) {
                adopt(std::move(*input));
                given.rewrote = true;
            }
        }
        collect_context(call_.contexts, answer, asked);
        if (const json::object& patch = object_field(answer, "state_if_run"); !patch.empty())
            call_.state_if_run[asked.name()] = patch;
        return given;
    }

    /// The hook's `ask` or `deny` still applies, even if its failures are ignored.
    hook_result reject_rewrite(const hook& asked, hook_result given, const failure& why) {
        const hook_answer answer = session_.hook_failed(
            asked, "it rewrote the input to one that does not fit: " + why.message);
        if (answer.blocking_failure)
            deny(given, *answer.blocking_failure);
        given.failed = given.outdated = true;
        return given;
    }

    void adopt(checked_input input) {
        call_.input = std::move(input);
        call_.is_rewritten = true;
        call_.contexts.clear(); // Their hooks will be asked again.
        call_.state_if_run.clear();
        payload_.clear();
        for (hook_result& earlier : hook_results_)
            earlier.outdated = true;
    }

    plugin_session& session_;
    const std::filesystem::path& workspace_;
    valid_call& call_;
    std::string payload_;
    std::vector<hook_result> hook_results_;
};

std::string result_payload(const valid_call& call, risk admitted, const tool_output& output) {
    json::object payload = call.payload(admitted);
    payload["content"] = output.content;
    payload["is_error"] = output.is_error;
    payload["data"] = output.data;
    return support::to_json_text(payload);
}

tool_output withheld(const hook& by, std::string_view why) {
    return {fmt::format("The call ran, but its result is withheld by {}: {}", by.name(), why),
            true};
}

} // namespace

json::object valid_call::payload(risk rated) const {
    json::array paths;
    for (const auto& [path, resolved] : input.paths)
        paths.emplace_back(json::object{{"path", path.native()}, {"resolved", resolved.native()}});
    json::object fields{{"call_id", id},
                        {"tool", tool->name},
                        {"base_tool", tool->listed.entry.name},
                        {"plugin", tool->owner->description().name},
                        {"entry", tool->owner->name()},
                        {"input", input.fields},
                        {"paths", std::move(paths)},
                        {"risk", name_of(rated)}};
    if (!hidden.empty())
        fields["hidden"] = json::value_from(hidden);
    if (!prompted_by.empty())
        fields["prompted_by"] = prompted_by;
    if (!approved_by.empty())
        fields["approved_by"] = approved_by;
    return fields;
}

task<std::vector<hook_result>> run_pre_tool_use(plugin_session& session, const registry& offered,
                                                const std::filesystem::path& workspace,
                                                valid_call& call, std::stop_token stop) {
    const std::span<const hook> chain = offered.hooks(hook_event::pre_tool_use);
    pre_tool_pass pass(session, workspace, call);
    std::size_t last_rewriter = 0;
    for (std::size_t index = 0; index < chain.size(); ++index) {
        if (!chain[index].applies_to(call.tool->name))
            continue;
        const bool rewrote = co_await pass.ask(chain[index], true, stop);
        if (rewrote)
            last_rewriter = index;
    }
    for (const hook& earlier : chain.first(last_rewriter))
        if (earlier.applies_to(call.tool->name))
            co_await pass.ask(earlier, false, stop);
    co_return std::move(pass).hook_results();
}

task<std::optional<refusal>> run_post_tool_use(plugin_session& session, const registry& offered,
                                               valid_call& call, risk admitted, tool_output& output,
                                               std::stop_token stop) {
    std::optional<refusal> refused;
    std::string payload; // Rebuilt only when the output changes.
    for (const hook& asked : offered.hooks(hook_event::post_tool_use)) {
        if (!asked.applies_to(call.tool->name))
            continue;
        if (payload.empty())
            payload = result_payload(call, admitted, output);
        const hook_answer answer = co_await session.ask(asked, payload, stop);
        const json::object& fields = answer.fields;
        collect_context(call.contexts, fields, asked);
        if (answer.blocking_failure) {
            output = withheld(asked, *answer.blocking_failure);
        } else if (const auto its_refusal = refusal_in(fields, asked, call.tool->name)) {
            output = withheld(asked, its_refusal->reason);
            refused = refused.value_or(*its_refusal);
        } else if (fields.contains("content") || fields.contains("is_error")) {
            output.content = field_or(fields, "content", std::move(output.content));
            output.is_error = field_or(fields, "is_error", output.is_error);
        } else {
            continue;
        }
        payload.clear();
    }
    co_return refused;
}

} // namespace belay::gate
