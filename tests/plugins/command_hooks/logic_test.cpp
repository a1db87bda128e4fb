// Matchers, conditions, replies and settings, with no process.
#include "command_hooks/reply.hpp"
#include "command_hooks/settings.hpp"
#include "tests/support/checks.hpp"

#include <fmt/format.h>

using namespace belay;
using namespace belay::command_hooks;
using namespace belay::test;

namespace {

bool matches(std::string_view pattern, std::string_view name) {
    return matcher::compile(pattern)->matches(name);
}

bool holds(std::string_view rule, std::string_view tool, std::string_view argument) {
    const json::object input{{tool == "Bash" ? "command" : "file_path", argument}};
    return condition::parse(rule)->holds(tool, input, "/no/project");
}

reply reply_to(std::string_view event, int code, std::string out, std::string err = {}) {
    return read_reply(event, "check", {std::move(out), std::move(err), code});
}

std::string permission(std::string_view word) {
    return fmt::format(R"({{"hookSpecificOutput": {{"hookEventName": "PreToolUse",
        "permissionDecision": "{}", "permissionDecisionReason": "why"}}}})",
                       word);
}

} // namespace

BOOST_AUTO_TEST_SUITE(logic)

BOOST_AUTO_TEST_CASE(a_matcher_is_everything_a_list_or_an_unanchored_expression) {
    BOOST_TEST((matches("", "Bash") && matches("*", "Bash")));
    BOOST_TEST((matches("Edit|Write", "Write") && matches("Edit, Write", "Write")));
    BOOST_TEST((!matches("Edit", "NotebookEdit") && !matches("bash", "Bash")));
    BOOST_TEST((matches("Edit.*", "NotebookEdit") && matches("^(?!Read)", "Bash")));
    BOOST_TEST((!matches("mcp__db", "mcp__db__query") && matches("mcp__db__.*", "mcp__db__query")));
    BOOST_TEST(!matcher::compile("(Bash").has_value());
}

BOOST_AUTO_TEST_CASE(a_denial_counts_even_among_other_output_but_an_approval_does_not) {
    const auto answer = [](std::string out) {
        return read_reply("PreToolUse", "check", {std::move(out), "", 0});
    };
    for (const char* before : {"Now using node {v20}\n", "\x1b[0m", "{\"level\": \"info\"}\n"})
        BOOST_TEST((answer(before + permission("deny") + "\nbye").decision == decision::deny));
    const reply approval = answer("banner\n" + permission("allow"));
    BOOST_TEST((!approval.decision && approval.failure.empty()));
    BOOST_TEST(!answer("banner\n" + permission("deny").substr(0, 100)).failure.empty());
}

BOOST_AUTO_TEST_CASE(a_condition_checks_each_command_and_holds_if_the_line_is_unclear) {
    for (const char* line :
         {"git push", "cd a && X=1 timeout 5 git  push origin", "(git push) &", "ls\ngit push",
          "git $VERB", "if true; then git push; fi", "# it's time\ngit push", "ls # \\\ngit push",
          "echo a#b c\\ #d <(ls)#e; git push"})
        BOOST_TEST(holds("Bash(git push *)", "Bash", line), line);
    for (const char* line : {"git pushy", "echo 'a; git push'", "git status 2>&1"})
        BOOST_TEST(!holds("Bash(git push:*)", "Bash", line), line);
    BOOST_TEST(
        (holds("Bash(rm *)", "Bash", "echo $(rm x)") && !holds("Bash(rm *)", "Bash", "ls $A")));
    BOOST_TEST(holds("Edit(*.ts)", "Edit", "/no/project/src/a.ts"));
    BOOST_TEST(holds("Edit(src/**)", "Write", "/no/project/src/a.ts"));
    BOOST_TEST(!holds("Edit(src/**)", "Edit", "/no/project/lib/src/a.ts"));
    BOOST_TEST(holds("Read(//no/keys/*)", "Read", "/no/keys/a"));
    BOOST_TEST((holds("mcp__db", "mcp__db__query", "") && !holds("Read", "Bash", "ls")));
}

BOOST_AUTO_TEST_CASE(exit_code_and_output_are_read_together) {
    BOOST_TEST(!reply_to("PreToolUse", 0, "").decision.has_value());
    BOOST_TEST(reply_to("PreToolUse", 0, "[1] chatter").context == "");
    BOOST_TEST(reply_to("UserPromptSubmit", 0, "a fact\r\n").context == "a fact");
    BOOST_TEST((reply_to("PreToolUse", 1, permission("ask")).decision == decision::ask));
    BOOST_TEST((reply_to("PreToolUse", 0, permission("defer")).decision == decision::ask));
    BOOST_TEST(
        (reply_to("PreToolUse", 0, R"({"decision": "approve"})").decision == decision::allow));

    const reply overruled = reply_to("PreToolUse", 2, permission("allow"), "stderr\n");
    BOOST_TEST((overruled.decision == decision::deny && overruled.reason == "stderr"));
    BOOST_TEST(reply_to("PreToolUse", 2, permission("deny"), "stderr").reason == "why");
    BOOST_TEST(reply_to("PreToolUse", 2, "{broken", "stderr").reason == "stderr");
    BOOST_TEST((reply_to("Stop", 0, R"({"continue": false, "decision": "block"})").decision ==
                decision::refuse));
}

BOOST_AUTO_TEST_CASE(an_answer_that_does_not_fit_is_a_failure) {
    for (const std::string& text : std::vector<std::string>{
             R"({"decision": "block")", R"({"decision": "deny"})", R"({"continue": "no"})",
             R"({"permissionDecision": "deny"})", permission("maybe"), permission("refuse"),
             R"({"hookSpecificOutput": {"permissionDecision": "deny"}})"})
        BOOST_TEST(contains(reply_to("PreToolUse", 0, text).failure, "broken JSON"));
}

BOOST_AUTO_TEST_CASE(every_mistake_in_a_file_is_named_with_its_place) {
    settings read;
    read.add("s.json", R"({"hooks": {"Stop": {}, "PreToolUse": [
        {"matcher": "(", "hooks": [{"type": "command"}, {"command": "x"}, 7,
                                   {"type": "command", "command": "x", "timeout": "5"}]},
        {"type": "command", "command": "x"}]}})");
    const std::string errors = fmt::to_string(fmt::join(read.errors, "\n"));
    for (const char* place :
         {"s.json: hooks.Stop: it must be of type array", "PreToolUse[0].matcher:", "[0].hooks[0]:",
          "[0].hooks[1]:", "[0].hooks[2]:", "[0].hooks[3].timeout:", "PreToolUse[1]:"})
        BOOST_TEST(contains(errors, place));
}

BOOST_AUTO_TEST_SUITE_END()
