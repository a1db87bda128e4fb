#include "cli/commands/resume.hpp"
#include "cli/front_end.hpp"
#include "cli/terminal/approval.hpp"
#include "cli/terminal/line_editor.hpp"
#include "cli/terminal/piped_input.hpp"
#include "support/text/text.hpp"

#include <unistd.h>

#include <csignal>

namespace belay::cli {
namespace {

constexpr std::string_view help = R"(/cost     What this session has used
/tools    The tools, and the risk of each
/compact  Shorten the history that the model is shown
/exit     Leave, as Ctrl-D does
Ctrl-C ends a turn, and keeps the session. A \ at the end of a line continues the prompt.)";

std::string describe_spend(std::string_view whose, const json::object& totals) {
    const json::object& usage = object_field(totals, "usage");
    const auto cost = field_or<std::optional<double>>(totals, "cost_usd");
    return fmt::format("{}: {} tokens in ({} cached), {} out, {}", whose,
                       field_or<std::int64_t>(usage, "input_tokens"),
                       field_or<std::int64_t>(usage, "cached_tokens"),
                       field_or<std::int64_t>(usage, "output_tokens"),
                       cost ? fmt::format("${:.4f}", *cost) : "cost unknown");
}

class chat {
public:
    /// With `piped`, lines come from there and not from the line editor.
    chat(front_end& front, piped_input* piped)
        : front_(front), piped_(piped), editor_(front.deployment.state_folder() / "chat_history") {}

    /// The history gets a prompt as the hooks left it, so that it holds no pasted credential.
    void watch(const journal::event& event) {
        if (event.type == event_type::prompt)
            editor_.remember(std::string(text_field(event.fields, "text")));
    }

    task<int> run(runtime::session& session) {
        front_.on_signal = [this](int signal) {
            (signal == SIGINT ? interrupt_ : front_.cancel).request_stop();
        };
        say(fmt::format("Session {}. /help lists the commands.", session.id()));
        for (bool goes_on = true; goes_on && !front_.cancel.stop_requested();) {
            interrupt_ = std::stop_source();
            const async::either_stop stop(interrupt_.get_token(), front_.cancel.get_token());
            goes_on = co_await take_turn(session, stop.token());
        }
        front_.on_signal = {};
        say(fmt::format("To go on later, add --resume {}", session.id()));
        co_return front_.cancel.stop_requested() ? exit_code::cancelled : exit_code::success;
    }

private:
    /// False when the person leaves.
    task<bool> take_turn(runtime::session& session, std::stop_token stop) {
        const std::optional<std::string> typed = co_await read_prompt(stop);
        if (!typed) {
            front_.screen.stream(::isatty(STDIN_FILENO) ? "\n" : "");
            co_return stop.stop_requested();
        }
        if (piped_ && piped_->took_message()) {
            const async::either_stop cancel(stop, piped_->cancel_token());
            co_await session.run(*typed, cancel.token());
            co_return true;
        }
        const std::string prompt(support::trim(support::without_bom(*typed)));
        // A path such as /etc/hosts may well begin a prompt.
        const bool is_command =
            prompt.starts_with('/') && prompt.find_first_of(" /\n", 1) == prompt.npos;
        if (prompt == "/exit" || prompt == "/quit")
            co_return false;
        if (is_command)
            co_await run_slash_command(session, prompt, stop);
        else if (!prompt.empty())
            co_await session.run(prompt, stop);
        co_return true;
    }

    task<std::optional<std::string>> read_prompt(std::stop_token stop) {
        front_.screen.start_line();
        std::optional<std::string> prompt = co_await read_line("> ", stop);
        while (prompt && prompt->ends_with('\\') && !(piped_ && piped_->took_message())) {
            prompt->back() = '\n';
            const std::optional<std::string> more = co_await read_line("  ", stop);
            prompt = more ? std::optional(*prompt + *more) : std::nullopt;
        }
        co_return prompt;
    }

    task<std::optional<std::string>> read_line(const char* label, const std::stop_token& stop) {
        return piped_ ? piped_->take(stop) : editor_.read(label, stop);
    }

    task<void> run_slash_command(runtime::session& session, const std::string& name,
                                 std::stop_token stop) {
        editor_.remember(name);
        if (name == "/cost") {
            const json::object totals = session.spent().totals();
            for (const auto& model : object_field(totals, "by_model"))
                say(describe_spend(model.key(), model.value().as_object()));
            say(describe_spend("In all", totals));
        } else if (name == "/tools") {
            for (const gate::tool& tool : front_.deployment.policy().offered.tools())
                say(fmt::format("{:<24} {}", tool.name, name_of(tool.listed.risk)));
        } else if (name == "/compact") {
            const result<void> compacted = co_await session.compact(stop);
            if (!compacted)
                say(compacted.error().message);
        } else {
            if (name != "/help")
                say(fmt::format("There is no command {}.", name));
            for (const std::string_view line : support::split_lines(help))
                say(line);
        }
    }

    void say(std::string_view line) { front_.screen.line({{style::dim, line}}); }

    front_end& front_;
    piped_input* piped_;
    line_editor editor_;
    std::stop_source interrupt_;
};

task<int> run_chat(front_end& front, const resumable_options& options) {
    if (!connect_models(front))
        co_return exit_code::usage;
    const result<std::string> resumed = options.session_in(front.deployment.manifest().workspace);
    if (!resumed)
        co_return refuse_usage(resumed.error());
    std::optional<piped_input> piped;
    if (options.json && ::isatty(STDIN_FILENO) == 0)
        piped.emplace(front.screen, front.deployment.loop());
    chat held(front, piped ? &*piped : nullptr);
    runtime::session_options session{
        .resume = *resumed,
        .takes_prose = true,
        .ask_person = piped ? piped->approver(front.deployment.policy().secrets)
                            : terminal_approver(front.screen,
                                                {.offers_scopes = true, .offers_exact_call = true}),
        .watch = [&held](const journal::event& event) { held.watch(event); }};
    const std::function action = [&held](runtime::session& opened) { return held.run(opened); };
    const int code = co_await with_session(front, std::move(session), action);
    if (piped)
        co_await piped->close();
    co_return code;
}

task<int> start_chat(resumable_options& options) {
    if (const result<void> found = options.use_stored_workspace(); !found)
        co_return refuse_usage(found.error());
    const std::function action = [&](front_end& front) { return run_chat(front, options); };
    co_return co_await with_deployment(options, action);
}

} // namespace

command chat_command() {
    const auto given = std::make_shared<resumable_options>();
    return {"chat", "Talk with the agent in the terminal", given->after({}),
            [given] { return start_chat(*given); }};
}

} // namespace belay::cli
