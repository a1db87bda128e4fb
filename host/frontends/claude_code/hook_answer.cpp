#include "frontends/claude_code/hook_answer.hpp"

#include "gate/turn_hooks.hpp"
#include "support/json/fields.hpp"

#include <algorithm>

namespace belay::frontends {
namespace {

/// Builds the hook's JSON answer.
class reply {
public:
    explicit reply(const hook_request& request) : event_(request.event()) {}

    json::value& operator[](std::string_view key) { return fields_[key]; }

    /// A field of `hookSpecificOutput`.
    json::value& specific(std::string_view key) {
        json::value& part = fields_["hookSpecificOutput"];
        if (part.is_null())
            part = json::object{{"hookEventName", event_}};
        return part.get_object()[key];
    }

    void block(std::string_view reason) {
        fields_["decision"] = "block";
        fields_["reason"] = reason;
    }

    void end_run(const gate::refusal& why) {
        fields_["continue"] = false;
        fields_["stopReason"] = fmt::format("Refused by {}: {}", why.by, why.reason);
    }

    void add_context(std::string_view text) { append(specific("additionalContext"), text); }
    void add_note(std::string_view text) { append(fields_["systemMessage"], text); }

    json::object fields() && { return std::move(fields_); }

private:
    static void append(json::value& texts, std::string_view text) {
        if (texts.is_null())
            texts = text;
        else
            texts.get_string().append("\n").append(text);
    }

    std::string_view event_;
    json::object fields_;
};

/// A request and the session that answers it.
class hook_handler {
public:
    hook_handler(const hook_request& request, foreign_session& session, std::stop_token stop)
        : request_(request), session_(session), stop_(std::move(stop)), reply_(request) {}

    task<void> on_prompt() {
        const std::string prompt(text_field(request_.fields(), "prompt"));
        const auto refusal =
            co_await gate::submit_prompt(session_.plugins(), session_.gate().offered(), prompt,
                                         session_.is_new() ? "new" : "continued", stop_);
        if (refusal)
            co_return reply_.block(fmt::format("Refused by {}: {}", refusal->by, refusal->reason));
        // Block a prompt that a hook changed: the original may hold a secret that was masked.
        if (const std::string left = session_.texts_of(event_type::prompt).back(); left != prompt) {
            reply_.block("Belay changed this prompt, and a hook cannot replace one. To go on, send "
                         "it as it is now:\n" +
                         left);
            reply_.specific("suppressOriginalPrompt") = true;
            co_return;
        }
        for (const std::string& context : session_.texts_of(event_type::context))
            reply_.add_context(context);
    }

    task<result<void>> before_tool(bool may_allow) {
        const model::tool_call proposed = request_.call();
        result<gate::judged_call> judged = co_await session_.gate().judge(proposed, stop_);
        if (!judged)
            co_return judged.error();
        const gate::ruling ruled = judged->ruling;
        add_contexts(judged->call.contexts);
        if (ruled.decision >= decision::deny) {
            const gate::call_end end = co_await session_.gate().carry_out(*judged, stop_);
            session_.gate().report(proposed, end);
            decide("deny", end.content);
            if (end.refusal)
                reply_.end_run(*end.refusal);
            co_return result<void>();
        }

        if (judged->call.is_rewritten) {
            auto input = request_.rewritten_input(judged->call.input.fields);
            if (!input)
                co_return input.error();
            reply_.specific("updatedInput") = std::move(*input);
        }
        if (ruled.decision == decision::ask || may_allow)
            decide(name_of(ruled.decision),
                   fmt::format("Belay, by {}: {}", ruled.by, ruled.reason));
        co_return result<void>();
    }

    task<result<void>> after_tool() {
        const model::tool_call done = request_.call();
        const gate::tool_output given = request_.output(session_.deployed().manifest().workspace);
        const result<gate::call_end> end = co_await session_.gate().review(done, given, stop_);
        if (!end)
            co_return end.error();
        session_.gate().report(done, *end);

        if (end->content != given.content) {
            const json::value response = request_.response_with(end->content);
            if (response == request_.fields().at("tool_response")) // It has no text field.
                reply_.add_context(end->content);
            else
                reply_.specific("updatedToolOutput") = response;
        }
        if (end->is_error())
            reply_.block(end->content);
        add_contexts(end->contexts);
        if (end->refusal)
            reply_.end_run(*end->refusal);
        co_return result<void>();
    }

    task<void> on_stop() {
        const bool is_active = flag_field(request_.fields(), "stop_hook_active");
        std::int64_t& continuations = session_.continuations();
        continuations = is_active ? std::max<std::int64_t>(continuations, 1) : 0;

        gate::ending end{.text =
                             std::string(text_field(request_.fields(), "last_assistant_message"))};
        json::object facts{{"totals", json::object()}, {"continuations", continuations}};
        const auto objection = co_await gate::run_stop_hooks(
            session_.plugins(), session_.gate().offered(), end, std::move(facts), stop_);
        if (objection && continuations < session_.deployed().manifest().limits.max_continuations) {
            ++continuations;
            session_.plugins().add_context(*objection);
            co_return reply_.block(objection->text);
        }
        if (objection) {
            end = gate::cut_short(gate::turn_outcome::limit,
                                  "limits.max_continuations is used up, and the last answer was "
                                  "not accepted: " +
                                      objection->text);
            reply_.add_note(end.error);
        }
        if (end.refusal)
            reply_.end_run(*end.refusal);
        session_.emit_result(end);
    }

    json::object finish() && {
        for (const std::string& note : session_.texts_of(event_type::note))
            reply_.add_note(note);
        return std::move(reply_).fields();
    }

private:
    void decide(std::string_view word, std::string_view reason) {
        reply_.specific("permissionDecision") = word;
        reply_.specific("permissionDecisionReason") = reason;
    }

    void add_contexts(const std::vector<gate::added_context>& contexts) {
        for (const gate::added_context& context : contexts) {
            session_.plugins().add_context(context);
            reply_.add_context(context.text);
        }
    }

    const hook_request& request_;
    foreign_session& session_;
    std::stop_token stop_;
    reply reply_;
};

/// Masks secrets in the answer's messages. The tool's input and output are left alone, since Claude
/// Code already has them.
void mask_messages(json::object& fields, const journal::secret_mask& secrets) {
    for (auto& field : fields) {
        if (field.key() == "hookSpecificOutput")
            mask_messages(field.value().get_object(), secrets);
        else if (field.value().is_string())
            secrets.apply(field.value());
    }
}

} // namespace

json::object answer_on_failure(const hook_request& request) {
    reply withheld(request);
    if (request.event() == "PostToolUse")
        withheld.specific("updatedToolOutput") =
            request.response_with("The call ran, but its result is withheld: Belay's hook failed.");
    return std::move(withheld).fields();
}

task<result<json::object>> answer_request(const hook_request& request, foreign_session& session,
                                          bool may_allow, std::stop_token stop) {
    hook_handler current(request, session, stop);
    result<void> valid;
    if (request.event() == "PreToolUse")
        valid = co_await current.before_tool(may_allow);
    else if (request.event() == "PostToolUse")
        valid = co_await current.after_tool();
    else if (request.event() == "Stop")
        co_await current.on_stop();
    else
        co_await current.on_prompt();

    const journal::secret_mask& secrets = session.deployed().policy().secrets;
    if (!valid)
        co_return failure{secrets.masked(valid.error().message)};
    json::object fields = std::move(current).finish();
    mask_messages(fields, secrets);
    co_return fields;
}

} // namespace belay::frontends
