// `hook`: applies a manifest's hooks and permissions to Claude Code's tools.
#include "cli/front_end.hpp"
#include "frontends/claude_code/claude_policy.hpp"
#include "frontends/claude_code/hook_answer.hpp"
#include "frontends/claude_code/hook_supervisor.hpp"
#include "support/fs/variable.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

#include <cstdlib>

namespace belay::cli {
namespace {

/// Has a line for each ancestor `belay hook` process: a hash of its policy, and its session's id.
constexpr const char* callers_variable = "BELAY_HOOK_CALLERS";
constexpr std::size_t max_callers = 4;

struct hook_options : common_options {
    bool may_allow = false;
    double timeout_s = 20; ///< Below Claude Code's shortest timeout (30 s), which fails open.
};

std::string policy_hash(const manifest::selection& chosen) {
    std::error_code is_bundled;
    const std::filesystem::path file = std::filesystem::canonical(chosen.manifest, is_bundled);
    return fmt::format("{:x} ", std::hash<std::string>()(fmt::format(
                                    "{} {}", is_bundled ? chosen.manifest : file.native(),
                                    fmt::join(chosen.settings, " "))));
}

/// A manifest's `command_hooks` may load the very settings that run this command. True if the same
/// policy is deciding this event already. Another agent that a script starts has another session,
/// so it is not a repeat, and is guarded like any other.
result<bool> is_repeat(const hook_options& options, const frontends::hook_request& request) {
    const std::string callers(support::variable(callers_variable));
    const std::string mark = policy_hash(options.selection);
    const std::vector<std::string_view> lines = support::split_lines(callers);
    for (const std::string_view line : lines)
        if (line.starts_with(mark) && line.size() > mark.size() &&
            text_field(request.fields(), "session_id").ends_with(line.substr(mark.size())))
            return true;
    if (lines.size() >= max_callers)
        return fail("hooks have started `belay hook` {} deep, which looks like a loop",
                    max_callers);
    ::setenv(callers_variable, (callers + mark + request.session_id() + '\n').c_str(), 1);
    return false;
}

/// The hook's JSON answer, and the reason to block if there was a failure.
struct conclusion {
    json::object fields;
    std::string failure;
};

task<conclusion> conclude(front_end& front, const frontends::hook_request& request,
                          bool may_allow) {
    const std::stop_token cancel = front.cancel.get_token();
    const std::vector tools{std::string(request.tool_name())};
    const frontends::claude_policy policy(front.deployment, tools, request.project());
    auto session =
        frontends::foreign_session::open(front.deployment, policy.rules(), request.session_id());
    if (!session)
        co_return conclusion{frontends::answer_on_failure(request), session.error().message};

    const result<json::object> fields =
        co_await frontends::answer_request(request, **session, may_allow, cancel);
    const result<void> closed = co_await (*session)->close(cancel);
    if (!fields || !closed)
        co_return conclusion{frontends::answer_on_failure(request),
                             (fields ? closed.error() : fields.error()).message};
    co_return conclusion{*fields, (*session)->blocking_failures()};
}

task<int> answer_hook(hook_options options, frontends::hook_supervisor supervisor) {
    const result<std::string> text = read_standard_input("the hook's JSON");
    const result<frontends::hook_request> request =
        text ? frontends::hook_request::parse(*text) : text.error();
    if (!request)
        supervisor.block({}, request.error().message);
    if (!request->is_handled())
        supervisor.answer({});
    const json::object fallback = frontends::answer_on_failure(*request);
    supervisor.if_it_fails(fallback);
    const result<bool> repeats = is_repeat(options, *request);
    if (!repeats)
        supervisor.block(fallback, repeats.error().message);
    if (*repeats)
        supervisor.answer({});

    options.selection.default_workspace = request->project();
    options.selection.foreign_tools = frontends::claude_tool_names();
    if (!request->tool_name().empty())
        options.selection.foreign_tools.emplace(request->tool_name(), request->tool_name());

    conclusion reached{fallback, "the hook could not start, so it blocks"};
    const std::function action = [&](front_end& front) -> task<int> {
        reached = co_await conclude(front, *request, options.may_allow);
        if (front.cancel.stop_requested())
            reached = {fallback, "the hook was stopped, so it blocks"};
        co_return exit_code::success;
    };
    co_await with_deployment(options, action);
    if (!reached.failure.empty())
        supervisor.block(reached.fields, reached.failure);
    supervisor.answer(reached.fields);
}

task<int> refuse_timeout() {
    co_return refuse_usage(fail("--timeout must be above 0"));
}

} // namespace

command hook_command() {
    const auto given = std::make_shared<hook_options>();
    return {
        "hook", "Be a Claude Code command hook: its JSON in, the gate's decision out",
        given->after({{"--allow", "", "Skip the permission prompt for calls that the gate allows",
                       &given->may_allow},
                      {"--timeout", "SECONDS", "Block if there is no decision by then; default 20",
                       &given->timeout_s}}),
        [given] {
            if (const bool is_positive = given->timeout_s > 0; !is_positive)
                return refuse_timeout();
            // Not in the coroutine: the fork has to come before the event loop.
            return answer_hook(*given, frontends::hook_supervisor(duration_of(given->timeout_s)));
        }};
}

} // namespace belay::cli
