#include "gate/gate.hpp"

#include "support/json/fields.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace belay::gate {
namespace {

constexpr std::size_t max_content_bytes = std::size_t{8} << 20;
constexpr std::size_t max_names_listed = 50;
constexpr std::chrono::seconds preview_timeout{10};

failure unknown_tool(std::string_view name, std::vector<std::string> names) {
    const std::string shown = support::shorten(name, 100);
    if (names.empty())
        return fail("Unknown tool \"{}\". There are no tools.", shown);
    // Suggest only a close match: a small model follows the hint even to an unrelated tool.
    const std::string nearest = support::nearest_word(name, names);
    const std::string hint = 2 * support::edit_distance(shown, nearest) <= nearest.size()
                                 ? fmt::format(" Did you mean {}?", nearest)
                                 : "";
    if (names.size() > max_names_listed) {
        names.resize(max_names_listed);
        names.emplace_back("…");
    }
    return fail("Unknown tool \"{}\".{} The tools are: {}.", shown, hint, fmt::join(names, ", "));
}

json::object to_json(const hook_result& given) {
    json::object answer{{"plugin", given.plugin}};
    if (given.decision)
        answer["decision"] = name_of(*given.decision);
    if (given.risk)
        answer["risk"] = name_of(*given.risk);
    if (!given.reason.empty())
        answer["reason"] = given.reason;
    for (const auto& [key, is_set] : {std::pair("rewrote", given.rewrote),
                                      {"failed", given.failed},
                                      {"outdated", given.outdated}})
        if (is_set)
            answer[key] = true;
    return answer;
}

json::object describe(const judged_call& judged) {
    return {{"call_id", judged.call.id},
            {"tool", judged.call.tool->name},
            {"input", judged.call.input.fields},
            {"risk", name_of(judged.ruling.risk)},
            {"decision", name_of(judged.ruling.decision)},
            {"by", judged.ruling.by},
            {"reason", judged.ruling.reason}};
}

bool has_unknown_effect(const judged_call& judged, const plugin::call_result& answer) {
    const bool was_interrupted =
        answer ? flag_field(*answer, "unknown_effect") : answer.error().cut_off;
    return was_interrupted && judged.ruling.risk != risk::read;
}

call_status status_of(const tool_output& output) {
    return output.is_error ? call_status::failed : call_status::ran;
}

/// What the tool and its preview are told.
std::string tool_payload(const judged_call& judged) {
    json::object payload = judged.call.payload(judged.ruling.risk);
    payload["batch"] = judged.call.batch;
    if (judged.ruling.network)
        payload["network"] = true;
    if (!judged.call.approved_preview.empty())
        payload["approved_preview"] = judged.call.approved_preview;
    return support::to_json_text(payload);
}

tool_output output_of(const judged_call& judged, plugin::call_result& answer,
                      const journal::secret_mask& secrets) {
    if (!answer) {
        return {fmt::format("{} failed: {}{}", judged.call.tool->name,
                            secrets.masked(answer.error().message),
                            has_unknown_effect(judged, answer) ? unknown_effect : ""),
                true};
    }
    secrets.apply(*answer);
    const std::string_view content = text_field(*answer, "content");
    tool_output output{std::string(support::utf8_prefix(content, max_content_bytes)),
                       field_or(*answer, "is_error", false), object_field(*answer, "data")};
    if (output.content.size() < content.size())
        output.content +=
            fmt::format("\n[Cut at {} MiB of {} bytes.]", max_content_bytes >> 20, content.size());
    return output;
}

} // namespace

tool_gate::tool_gate(const policy& rules, plugin_session& session, approver ask_person,
                     journal_sync sync)
    : rules_(rules), session_(session), approver_(std::move(ask_person)), sync_(std::move(sync)) {}

task<result<judged_call>> tool_gate::judge(const model::tool_call& proposed, std::stop_token stop) {
    auto valid = validate(proposed);
    if (!valid)
        co_return valid.error();

    judged_call judged{std::move(*valid)};
    const tool& called = *judged.call.tool;
    const std::vector<hook_result> hook_results = co_await run_pre_tool_use(
        session_, rules_.offered, rules_.boundaries.workspace, judged.call, stop);
    judged.any_hook_failed = std::ranges::any_of(hook_results, &hook_result::failed);
    judged.ruling = rule(called.name, called.listed.risk, hook_results, rules_.permissions);
    deny_protected_paths(judged);
    deny_private_paths(judged);
    const decision policy_decision = judged.ruling.decision;
    if (policy_decision == decision::ask && !session_.dry_run() && rules_.external_agent.empty()) {
        approval_scopes scopes =
            scopes_of(judged.call, judged.ruling, hook_results, rules_.boundaries.workspace);
        co_await settle_ask(judged, std::move(scopes), stop);
    }
    // An `ask` remains only in a dry run or for another agent's tool. It counts as approved.
    if (judged.ruling.decision <= decision::ask && !stop.stop_requested())
        for (const auto& patch : judged.call.state_if_run)
            session_.events().emit(
                event_type::state,
                {{"plugin", patch.key()}, {"hook", "PreToolUse"}, {"patch", patch.value()}});

    json::object event = describe(judged);
    event["policy_decision"] = name_of(policy_decision);
    if (!rules_.external_agent.empty())
        event["agent"] = rules_.external_agent;
    if (!judged.ruling.answered_by.empty())
        event["answered_by"] = judged.ruling.answered_by;
    json::array& answers = event["hooks"].emplace_array();
    for (const hook_result& given : hook_results)
        answers.emplace_back(to_json(given));
    session_.events().emit(event_type::tool_decision, std::move(event));
    co_return judged;
}

task<call_end> tool_gate::carry_out(judged_call judged, std::stop_token stop) {
    const ruling& ruled = judged.ruling;
    judged.call.approved_by = ruled.answered_by;
    call_end end{.ruling = ruled};
    if (ruled.decision == decision::allow) {
        co_await record_start(judged);
        if (stop.stop_requested())
            co_return call_end{.content = std::string(never_started), .ruling = ruled};
        plugin::call_result answer = co_await run_tool(judged, stop);
        co_await pace_results();
        tool_output output = output_of(judged, answer, rules_.secrets);
        // Skip the hooks for a cancelled call: they would fail after the stop, and so withhold the
        // host's own cancellation message.
        if (answer || !answer.error().cut_off || !stop.stop_requested())
            end.refusal = co_await run_post_tool_use(session_, rules_.offered, judged.call,
                                                     ruled.risk, output, stop);
        end.content = std::move(output.content);
        end.status = output.is_error && has_unknown_effect(judged, answer)
                         ? call_status::unknown_effect
                         : status_of(output);
    } else {
        end.status = call_status::denied;
        end.content = denial_message(ruled.by, ruled.reason);
        if (ruled.decision == decision::refuse)
            end.refusal = refusal{judged.call.tool->name, ruled.by, ruled.reason};
    }
    end.contexts = std::move(judged.call.contexts);
    co_return end;
}

task<result<call_end>> tool_gate::review(const model::tool_call& done, tool_output output,
                                         std::stop_token stop) {
    auto call = validate(done);
    if (!call)
        co_return call.error();
    output.content = rules_.secrets.masked(std::move(output.content));
    rules_.secrets.apply(output.data);
    call_end end;
    end.refusal = co_await run_post_tool_use(session_, rules_.offered, *call,
                                             call->tool->listed.risk, output, stop);
    end.content = std::move(output.content);
    end.status = status_of(output);
    end.contexts = std::move(call->contexts);
    co_return end;
}

void tool_gate::report(const model::tool_call& proposed, const call_end& end) {
    json::object event{{"call_id", proposed.id},
                       {"tool", proposed.name},
                       {"content", end.content},
                       {"is_error", end.is_error()},
                       {"status", name_of(end.status)}};
    if (!rules_.external_agent.empty())
        event["agent"] = rules_.external_agent;
    session_.events().emit(event_type::tool_result, std::move(event));
}

result<valid_call> tool_gate::validate(const model::tool_call& proposed) const {
    const tool* called = rules_.offered.find_tool(proposed.name);
    if (!called)
        return unknown_tool(proposed.name, rules_.offered.tool_names());
    if (!proposed.defect.empty())
        return fail("Invalid input for {}: {}", called->name, proposed.defect);
    // Another agent runs its tool with the input as it is, so that is what hooks must judge.
    json::value sent =
        rules_.external_agent.empty() ? called->input.coerced(proposed.input) : proposed.input;
    auto input = check_input(called->input, std::move(sent), rules_.boundaries.workspace);
    if (!input)
        return fail("Invalid input for {}:\n{}", called->name, input.error().message);
    return valid_call{
        proposed.id,           called, std::move(*input), rules_.boundaries.hidden, batch_,
        session_.prompted_by()};
}

void tool_gate::deny_protected_paths(judged_call& judged) const {
    if (judged.call.tool->listed.risk == risk::read || judged.ruling.decision >= decision::deny)
        return;
    for (const auto& [path, resolved] : judged.call.input.paths)
        if (sandbox::is_protected(rules_.boundaries, resolved) ||
            sandbox::is_protected(rules_.boundaries, path.lexically_normal()))
            judged.ruling = {decision::deny, judged.ruling.risk, "permissions",
                             fmt::format("{} is protected: no tool may change it", path.native())};
}

void tool_gate::deny_private_paths(judged_call& judged) const {
    if (judged.ruling.decision >= decision::deny)
        return;
    for (const auto& [path, resolved] : judged.call.input.paths)
        if (sandbox::is_private(rules_.boundaries, resolved) ||
            sandbox::is_private(rules_.boundaries, path.lexically_normal()))
            judged.ruling = {
                decision::deny, judged.ruling.risk, "permissions",
                fmt::format("{} is private: it may hold credentials or Belay's own state",
                            path.native())};
}

task<void> tool_gate::settle_ask(judged_call& judged, approval_scopes scopes,
                                 std::stop_token stop) {
    ruling& ruled = judged.ruling;
    if (!approver_) {
        ruled.decision = decision::deny;
        ruled.reason = "it needs approval and there is nobody to ask: " + ruled.reason;
        co_return;
    }
    approval answer{approval::answer::yes_for_session};
    if (!grants_.cover(scopes))
        answer = co_await ask_person(judged, scopes, stop);
    if (answer.given == approval::answer::yes_for_session)
        grants_.add(scopes);
    answer.message = rules_.secrets.without_credentials(rules_.secrets.masked(answer.message));
    ruled = with_answer(std::move(ruled), answer, scopes);
}

task<approval> tool_gate::ask_person(judged_call& judged, const approval_scopes& scopes,
                                     std::stop_token stop) {
    const tool& called = *judged.call.tool;
    approval_request request{called.name,   judged.call.input.fields, "",
                             judged.ruling, judged.call.id,           scopes.names};
    if (called.listed.has_preview) {
        const plugin::entry_point preview{BELAY_CALL_PREVIEW, called.listed.entry.name, false,
                                          preview_timeout};
        const std::string payload = tool_payload(judged);
        const plugin::request texts{session_.describe_to(*called.owner), payload};
        const plugin::call_result shown = co_await called.owner->call(preview, texts, stop);
        if (shown)
            judged.call.approved_preview = text_field(*shown, "content");
        request.preview = rules_.secrets.masked(judged.call.approved_preview);
    }
    rules_.secrets.apply(request.input);
    request.ruling.reason = rules_.secrets.masked(judged.ruling.reason);

    json::object event = describe(judged);
    if (!scopes.names.empty())
        event["scopes"] = json::value_from(scopes.names);
    session_.events().emit(event_type::approval_request, std::move(event));
    co_return co_await approver_(request, stop);
}

task<void> tool_gate::record_start(const judged_call& judged) {
    session_.events().emit(event_type::tool_start,
                           {{"call_id", judged.call.id}, {"tool", judged.call.tool->name}});
    if (judged.ruling.risk != risk::read && sync_)
        co_await sync_();
}

/// Hooks can take milliseconds on a result, so other sessions get turns within a burst of them.
task<void> tool_gate::pace_results() {
    const async::semaphore::permit turn = co_await result_turn_.acquire();
    co_await result_slice_.yield_if_used_up();
}

task<plugin::call_result> tool_gate::run_tool(const judged_call& judged, std::stop_token stop) {
    const valid_call& call = judged.call;
    const tool& called = *call.tool;
    journal::event_stream& events = session_.events();
    const std::string payload = tool_payload(judged);
    const plugin::progress_reader show_progress = [&](std::string_view text) {
        events.announce(event_type::tool_progress,
                        {{"call_id", call.id}, {"tool", called.name}, {"text", text}});
    };
    co_return co_await session_.call(*called.owner, called.listed.entry, payload, stop,
                                     show_progress);
}

} // namespace belay::gate
