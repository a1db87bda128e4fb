#include "tests/plugins/policy/policy_site.hpp"

namespace belay::test {
namespace {

constexpr std::string_view file_a = R"({"file_path": "a"})";

} // namespace

BOOST_FIXTURE_TEST_SUITE(policy_rules, policy_site)

BOOST_AUTO_TEST_CASE(the_strictest_wins_and_is_named) {
    use_rules(R"({"tool": "{read,write}_*", "decision": "allow"},
        {"tool": "*", "when": ".input.limit > 100", "decision": "ask", "reason": "a large read"})");
    BOOST_TEST(has_fields(
        explain("read_file", R"({"file_path": "a", "limit": 101})").event("tool_decision"),
        R"j({"decision": "ask", "by": "policy", "reason": "a large read (rules[1])"})j"));
    BOOST_TEST(call("write_file", R"({"file_path": "b", "content": ""})").exit_code == 0);
}

BOOST_AUTO_TEST_CASE(allow_needs_every_output_to_be_true_and_deny_only_one) {
    use_rules(R"({"tool": "write_file", "when": "true, false", "decision": "allow"},
                 {"tool": "read_file", "when": "false, true", "decision": "deny"})");
    BOOST_TEST(explain("write_file", R"({"file_path": "b", "content": ""})").exit_code == 3);
    BOOST_TEST(explain("read_file", file_a).exit_code == 3);
}

BOOST_AUTO_TEST_CASE(an_assignment_in_place_of_a_comparison_allows_nothing) {
    const std::string_view write_b = R"({"file_path": "b", "content": ""})";
    use_rules(R"({"tool": "write_file", "when": ".input.file_path = \"a\"", "decision": "allow"})");
    BOOST_TEST(contains(call("write_file", write_b).out, "write == and not ="));
    BOOST_TEST(!exists(path("workspace/b")));
    use_rules(R"j({"tool": "write_file", "when": "select(.input), .input", "decision": "allow"})j");
    BOOST_TEST(call("write_file", write_b).exit_code == 0);
}

BOOST_AUTO_TEST_CASE(a_mistake_stops_the_start) {
    const std::map<std::string, std::string> cases{
        {R"({"tool": "raed_*", "decision": "deny"})", R"(rules[0].tool: "raed_*" matches no tool)"},
        {R"({"tool": "{grep,glop}", "decision": "deny"})", R"(the nearest is "glob")"},
        {R"({"tool": "grep"})", R"(rules[0]: it needs a "decision")"},
        {R"({"tool": "grep", "decision": "allow", "max_calls": 1})", "cannot be"},
        {R"({"tool": "grep", "decision": "deny", "whne": "true"})", "whne"},
        {R"({"tool": "grep", "when": "true", "max_calls": 1},
            {"tool": "grep", "when": ".a >", "max_calls": 1})",
         "rules[1].when does not compile"}};
    for (const auto& [rules, message] : cases) {
        use_rules(rules);
        const program_result checked = belay({"check"});
        BOOST_TEST(checked.exit_code == 2);
        BOOST_TEST(contains(checked.err, message));
    }
}

BOOST_AUTO_TEST_CASE(a_rule_for_claude_code_must_use_the_name_that_hooks_see) {
    use_rules(R"({"tool": "Bash", "decision": "deny"})");
    BOOST_TEST(contains(belay({"check", "--hook"}).err, R"(the nearest is "bash")"));
}

BOOST_AUTO_TEST_CASE(a_condition_that_fails_or_never_ends_denies) {
    use_rules(R"j({"tool": "read_file", "when": ".input.file_path + 1", "decision": "allow"},
                  {"tool": "glob", "when": "until(false; .)", "decision": "allow"})j");
    BOOST_TEST(contains(call("read_file", file_a).content(),
                        "Denied by policy: its PreToolUse hook failed: rules[0].when"));
    BOOST_TEST(contains(call("glob", R"({"pattern": "*"})").content(), "timed out"));
}

BOOST_AUTO_TEST_CASE(an_input_that_crashes_jq_denies_only_its_call) {
    // libjq 1.6 aborts on a date that is out of range. Later versions raise an error.
    use_rules(
        R"j({"tool": "grep", "when": ".input.pattern | tonumber | todate", "decision": "allow"},
                  {"tool": "read_file", "max_calls": 2})j");
    const auto results =
        results_of({read_a, calls("grep", R"({"pattern": "1e300"})"), read_a, read_a});
    BOOST_TEST(contains(results.at(1), "Denied by policy: its PreToolUse hook failed"));
    BOOST_TEST(contains(results.at(2), "text"));
    BOOST_TEST(contains(results.at(3), "a session may make 2 calls"));
}

BOOST_AUTO_TEST_CASE(the_users_jq_file_changes_nothing) {
    write("home/.jq", "def endswith(x): false;");
    use_rules(
        R"j({"tool": "*", "when": ".input.file_path | endswith(\"a\")", "decision": "deny"})j");
    BOOST_TEST(contains(call("read_file", file_a).content(), "Denied by policy: the call matches"));
}

BOOST_AUTO_TEST_CASE(max_calls_holds_in_parallel_and_across_a_resume) {
    use_rules(R"({"tool": "read_file", "max_calls": 3})");
    const program_result first = run({together({read_a, read_a}), says("done")});
    BOOST_TEST(first.events("tool_start").size() == 2U);

    use_rules(R"({"tool": "grep", "decision": "deny"}, {"tool": "read_file", "max_calls": 3})");
    const program_result second =
        belay({"run", "--json", replay_option({together(std::vector(10, read_a)), says("done")}),
               "--resume", std::string(text_field(first.event("result"), "session_id")), "go on"});
    BOOST_TEST(second.events("tool_start").size() == 1U, second.out + second.err);
    BOOST_TEST(contains(second.content(), "a session may make 3 calls to read_file (rules[1])"));

    BOOST_TEST(run({together(std::vector(10, read_a)), says("done")}).events("tool_start").size() ==
               3U);
}

BOOST_AUTO_TEST_CASE(max_calls_counts_no_call_that_was_denied) {
    use_rules(R"({"tool": "*_file", "max_calls": 1})"); // Nobody is there to approve the write.
    const auto results = results_of({write_a, read_a, read_a});
    BOOST_TEST(contains(results.at(0), "Denied by permissions"));
    BOOST_TEST(contains(results.at(1), "text"));
    BOOST_TEST(contains(results.at(2), "Denied by policy"));
}

BOOST_AUTO_TEST_CASE(max_calls_counts_a_rewritten_call_once) {
    use_rules(R"({"tool": "read_file", "max_calls": 2})", R"(, {"use": "command_hooks",
        "config": {"settings": ["settings.json"]}})");
    write("rewrite.json", R"({"hookSpecificOutput": {"hookEventName": "PreToolUse",
        "updatedInput": {"file_path": "a", "limit": 7}}})");
    write("settings.json", R"({"hooks": {"PreToolUse": [{"hooks": [
        {"type": "command", "command": "cat ../rewrite.json"}]}]}})");
    const program_result ran = run({together({read_a, read_a, read_a}), says("done")});
    BOOST_TEST(has_fields(ran.event("tool_decision"), R"({"input": {"limit": 7}})"));
    BOOST_TEST(ran.events("tool_start").size() == 2U);
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
