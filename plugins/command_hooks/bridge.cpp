#include "bridge.hpp"

#include "support/claude/results.hpp"
#include "support/claude/tools.hpp"
#include "support/text/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

namespace belay::command_hooks {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds background_grace = 1500ms;

/// A call, as scripts see it.
struct claude_call {
    explicit claude_call(const pre_tool_use& event)
        : known(claude::find_belay_tool(event.base_tool())),
          name(known ? known->name : event.tool()), id(event.call_id()),
          input(translate(event.input())) {}

    json::object translate(const json::object& belay_input) const {
        return known ? known->to_claude(belay_input) : belay_input;
    }

    script_event event_for(std::string event, clock::time_point deadline) const {
        return {std::move(event),
                name,
                {{"tool_name", name}, {"tool_input", input}, {"tool_use_id", id}},
                deadline};
    }

    const claude::tool* known;
    std::string name;
    std::string id;
    json::object input;
};

std::string reason_of(const reply& given) {
    return given.reason.empty() ? "a hook script gave no reason" : given.reason;
}

/// A failure that does not block is still shown to the user.
std::string note_of(const reply& given) {
    std::string note = given.note;
    for (const std::string_view failure : support::split_lines(given.failure))
        append_line(note, fmt::format("A hook script failed: {}", failure));
    return note;
}

/// Logs the reply to an event that scripts cannot block, such as SessionEnd.
void log_reply(const call& event, const reply& given) {
    std::string text = given.decision == decision::deny ? given.reason : "";
    append_line(text, note_of(given));
    if (!text.empty())
        event.host().log(log_level::warning, text);
}

/// grep, diff and the like exit with 1 for "no match" or "differs". Claude Code counts that as
/// success.
bool only_found_nothing(const post_tool_use& event) {
    const json::value* code = event.data().if_contains("exit_code");
    if (!code || *code != 1)
        return false;
    const auto commands = simple_commands(text_field(event.input(), "command"));
    return !commands.empty() &&
           std::ranges::any_of(
               std::array{"grep ", "rg ", "egrep ", "fgrep ", "find ", "diff ", "test ", "[ ",
                          "git diff ", "git grep "},
               [&](auto start) { return (commands.back() + ' ').starts_with(start); });
}

script_event result_event(const post_tool_use& event, const claude_call& call,
                          clock::time_point deadline) {
    const bool is_bash = call.name == "Bash";
    if (!event.is_error() || (is_bash && only_found_nothing(event))) {
        script_event success = call.event_for("PostToolUse", deadline);
        // Another plugin's tool of the same name has other data.
        const bool is_bundled =
            std::ranges::count(std::array{"files", "shell", "plan"}, event.plugin()) > 0;
        success.fields["tool_response"] = claude::response_for(
            call.name, call.input, event.content(), is_bundled ? event.data() : json::object());
        return success;
    }
    std::string error;
    if (const json::value* code = event.data().if_contains("exit_code"); code && code->is_int64())
        error = fmt::format("Exit code {}", code->get_int64());
    append_line(error, event.content());
    script_event failure = call.event_for("PostToolUseFailure", deadline);
    failure.fields["error"] = error;
    failure.fields["is_interrupt"] = false;
    return failure;
}

} // namespace

bridge::bridge(const instance& plugin, settings loaded)
    : scripts_(plugin, std::move(loaded)), ignores_failures_(plugin.ignores_failures()),
      host_timeout_(plugin.timeout()) {}

std::optional<std::chrono::seconds>
bridge::timeout_for(std::initializer_list<std::string_view> events) const {
    std::optional<std::chrono::milliseconds> longest;
    for (const std::string_view event : events)
        longest = std::max(longest, scripts_.longest_timeout(event));
    if (!longest)
        return std::nullopt;
    // A hook has at most three rounds of scripts: SessionStart's, its own, and one after a rewrite.
    const auto start = scripts_.longest_timeout("SessionStart").value_or(0ms);
    return std::chrono::ceil<std::chrono::seconds>(start + 2 * *longest + 10s);
}

prompt_answer bridge::on_prompt(user_prompt_submit& event) {
    if (event.dry_run())
        return {};
    const clock::time_point due = deadline();
    reply start_reply;
    if (event.source() != "continued")
        start_reply = start_session(event, event.source() == "resumed", due);

    reply given = scripts_.run(event, {"UserPromptSubmit", "", {{"prompt", event.prompt()}}, due});
    if (start_reply.decision == decision::refuse)
        return {.refuse = reason_of(start_reply)};
    if (blocks(given))
        return {.refuse = reason_of(given), .note = note_of(given)};
    append_line(start_reply.context, given.context);
    return {.context = std::move(start_reply.context), .note = note_of(given)};
}

verdict bridge::before_tool(pre_tool_use& event) {
    const clock::time_point due = deadline();
    // With no prompt, as under `belay call`, this is the first hook of the session.
    if (!event.state().contains("started"))
        start_session(event, false, due);

    const claude_call call(event);
    const auto session = session_of(event);
    if (const std::scoped_lock lock(mutex_); event.asked_before() && session->last_verdict) {
        const cached_verdict& last = *session->last_verdict;
        if (last.call_id == call.id && last.input == call.input)
            return last.answer;
    }

    verdict answer = run_pre_tool_scripts(event, due);
    cached_verdict cached{call.id, answer.input ? call.translate(*answer.input) : call.input,
                          answer};
    cached.answer.input.reset();
    cached.answer.note.clear();
    const std::scoped_lock lock(mutex_);
    session->last_verdict = std::move(cached);
    return answer;
}

verdict bridge::run_pre_tool_scripts(const pre_tool_use& event, clock::time_point deadline) {
    const claude_call call(event);
    script_event what = call.event_for("PreToolUse", deadline);
    merged_reply given = scripts_.run(event, what);

    std::optional<json::object> input;
    if (given.input && *given.input != call.input && given.decision < decision::deny) {
        input =
            call.known ? call.known->rewrite_in_belay(event.input(), *given.input) : given.input;
        // Run the other scripts again on the rewritten input, so that what runs has been checked.
        what.fields["tool_input"] = call.translate(*input);
        what.except = given.rewriter;
        reply second = scripts_.run(event, what);
        given.merge({.decision = second.decision > decision::allow ? second.decision : std::nullopt,
                     .reason = std::move(second.reason),
                     .failure = second.failure == given.failure ? "" : second.failure,
                     .must_block = second.must_block});
    }
    const bool is_blocked = blocks(given);
    return {.decision = given.decision,
            .reason = is_blocked ? reason_of(given) : given.reason,
            .input = is_blocked ? std::nullopt : std::move(input),
            .context = std::move(given.context),
            .note = note_of(given)};
}

result_answer bridge::after_tool(post_tool_use& event) {
    if (event.dry_run())
        return {};
    const claude_call call(event);
    const reply given = scripts_.run(event, result_event(event, call, deadline()));
    result_answer answer{.note = note_of(given)};
    if (given.decision == decision::refuse)
        answer.refuse = reason_of(given);
    if (given.decision == decision::deny)
        answer.context = reason_of(given);
    append_line(answer.context, given.context);
    if (given.output) {
        answer.content = claude::content_for(call.name, *given.output, event.data());
        if (!answer.content)
            append_line(answer.note, fmt::format("A hook script's updatedToolOutput is ignored: it "
                                                 "has no text in the shape of {}'s output.",
                                                 call.name));
    }
    return answer;
}

stop_answer bridge::on_stop(stop& event) {
    if (event.outcome() != "answer" || event.dry_run())
        return {};
    const json::object fields{{"stop_hook_active", event.continuations() > 0},
                              {"last_assistant_message", event.text()}};
    const reply given = scripts_.run(event, {"Stop", "", fields, deadline()});
    stop_answer answer{.note = note_of(given)};
    if (given.decision == decision::refuse) { // Stopping overrides any block.
        append_line(answer.note, given.reason);
    } else if (given.decision == decision::deny || !given.context.empty()) {
        answer.send_back = given.decision == decision::deny ? reason_of(given) : "";
        append_line(*answer.send_back, given.context);
    }
    return answer;
}

void bridge::observe(on_event& event) {
    if (event.type() == "session_start") {
        start_session(event, field_or(event.payload(), "resumed", false), deadline());
        return;
    }
    {
        const std::scoped_lock lock(mutex_);
        sessions_.erase(std::string(event.session_id()));
    }
    if (event.dry_run())
        return;
    const clock::time_point due = deadline();
    const reply given = scripts_.run(event, {"SessionEnd", "other", {{"reason", "other"}}, due});
    log_reply(event, given);
    scripts_.await_background(std::min(due, clock::now() + background_grace));
}

std::shared_ptr<bridge::open_session> bridge::session_of(const call& event) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<open_session>& session = sessions_[std::string(event.session_id())];
    if (!session)
        session = std::make_shared<open_session>();
    return session;
}

// The observer and the first hook race to get here. One runs the scripts, and the other waits.
reply bridge::start_session(call& event, bool is_resumed, clock::time_point deadline) {
    if (event.dry_run() || !scripts_.longest_timeout("SessionStart"))
        return {};
    if (!event.payload().contains("type")) // An observer may not change the state.
        event.update_state("started", true);
    const auto session = session_of(event);
    std::call_once(session->started, [&] {
        const std::string source = is_resumed ? "resume" : "startup";
        reply& given = session->start_reply;
        given = scripts_.run(event, {"SessionStart", source, {{"source", source}}, deadline});
        if (std::error_code absent;
            std::filesystem::remove(event.directory() / env_file_name, absent))
            append_line(given.note, "What a hook script wrote to CLAUDE_ENV_FILE has no effect; "
                                    "set it in the shell plugin's `env`.");
        log_reply(event, given);
    });
    return session->start_reply;
}

// A denial wins over another script's failure. Otherwise a failure is thrown, so that the host
// records it. With "on_failure": "ignore" it is not thrown, since the host would then discard the
// other scripts' replies too.
bool bridge::blocks(reply& given) const {
    if (given.decision >= decision::deny || given.failure.empty())
        return given.decision >= decision::deny;
    if (!ignores_failures_)
        throw std::runtime_error(given.failure);
    if (given.must_block) {
        given.decision = decision::deny;
        given.reason = std::exchange(given.failure, {});
    }
    return given.must_block;
}

// Scripts time out before the manifest's `timeout_s`, so that a hung one does not fail the others.
clock::time_point bridge::deadline() const {
    if (!host_timeout_)
        return clock::time_point::max();
    return clock::now() + *host_timeout_ - std::min(*host_timeout_ / 4, 1000ms);
}

} // namespace belay::command_hooks
