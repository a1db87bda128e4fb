// `call` and `explain`: one call through the gate, with and without its tool.
#include "audit/session_view.hpp"
#include "cli/front_end.hpp"
#include "cli/terminal/approval.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

namespace belay::cli {
namespace {

struct call_options : common_options {
    std::string tool;
    std::string input = "{}";
    std::string expect;

    std::vector<option> arguments() {
        return {{"TOOL", "", "A tool's name, as `belay check` lists it", &tool, true},
                {"JSON", "", "The tool's input, or - for standard input", &input}};
    }
};

using call_action = task<int>(front_end&, const call_options&, const model::tool_call&);

task<int> with_call(const call_options& options, call_action& action) {
    const result<std::string> text =
        options.input == "-" ? read_standard_input("the input") : options.input;
    result<json::object> input = text ? support::parse_json_object(*text) : text.error();
    if (!input) {
        print_error(fmt::format(R"(the tool's input: {}; give one such as '{{"key": "value"}}')",
                                input.error().message));
        co_return exit_code::usage;
    }
    const model::tool_call proposed{"call_1", options.tool, std::move(*input)};
    const std::function bound = [&](front_end& front) { return action(front, options, proposed); };
    co_return co_await with_deployment(options, bound);
}

int exit_code_for(const gate::call_end& end) {
    if (end.refusal || (end.ruling && end.ruling->decision != decision::allow))
        return exit_code::refusal;
    return end.is_error() ? exit_code::error : exit_code::success;
}

task<int> call_tool(front_end& front, const call_options& options,
                    const model::tool_call& proposed) {
    runtime::session_options session{
        .ask_person = terminal_approver(front.screen, {.stdin_was_read = options.input == "-"})};
    session.watch = [&](const journal::event& event) {
        if (event.type == event_type::tool_result)
            front.screen.put_text(text_field(event.fields, "content"));
    };
    const std::function action = [&](runtime::session& opened) -> task<int> {
        const gate::call_end end = co_await opened.call(proposed, front.cancel.get_token());
        co_return front.cancel.stop_requested() ? exit_code::cancelled : exit_code_for(end);
    };
    co_return co_await with_session(front, std::move(session), action);
}

void show_decision(console& screen, const json::object& event) {
    const auto row = [&screen](std::string_view label, std::string_view text) {
        screen.put_text(support::printable_line(fmt::format("{:<20} {}", label, text)));
    };
    row(text_field(event, "tool"), support::to_json_text(object_field(event, "input")));
    for (const json::value& answer : array_field(event, "hooks"))
        row(fmt::format("  {}", text_field(answer.as_object(), "plugin")),
            audit::describe_answer(answer.as_object()));
    row("risk", text_field(event, "risk"));
    row("decision", fmt::format("{}, by {}: {}", text_field(event, "decision"),
                                text_field(event, "by"), text_field(event, "reason")));
}

int exit_code_for(const gate::judged_call& judged, std::string_view expected) {
    const std::string_view decided = name_of(judged.ruling.decision);
    if (expected.empty())
        return decided == "allow" ? exit_code::success : exit_code::refusal;
    if (decided != expected)
        print_error(fmt::format("expected {}, but the decision is {}", expected, decided));
    else if (judged.any_hook_failed)
        print_error(fmt::format("the decision is {}, but a hook failed", decided));
    else
        return exit_code::success;
    return exit_code::error;
}

task<int> explain_call(front_end& front, const call_options& options,
                       const model::tool_call& proposed) {
    runtime::session_options session{.dry_run = true};
    session.watch = [&](const journal::event& event) {
        if (event.type == event_type::tool_decision)
            show_decision(front.screen, event.fields);
    };
    const std::function action = [&](runtime::session& opened) -> task<int> {
        const auto judged = co_await opened.explain(proposed, front.cancel.get_token());
        if (front.cancel.stop_requested())
            co_return exit_code::cancelled;
        co_return judged ? exit_code_for(*judged, options.expect) : exit_code::error;
    };
    co_return co_await with_session(front, std::move(session), action);
}

} // namespace

command call_command() {
    const auto given = std::make_shared<call_options>();
    return {"call", "Call one tool through the gate, with no model",
            given->after(given->arguments()), [given] { return with_call(*given, call_tool); }};
}

command explain_command() {
    const auto given = std::make_shared<call_options>();
    std::vector<option> own = given->arguments();
    own.push_back({.names = "--expect",
                   .value_name = "DECISION",
                   .help = "Exit 0 only on this decision, with no hook failed",
                   .target = &given->expect,
                   .choices = {"allow", "ask", "deny", "refuse"}});
    return {"explain", "Show the gate's decision on a call, hook by hook; nothing runs",
            given->after(std::move(own)), [given] { return with_call(*given, explain_call); }};
}

} // namespace belay::cli
