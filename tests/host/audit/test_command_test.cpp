// `belay test`.
#include "tests/plugins/policy/policy_site.hpp"

namespace belay::test {
namespace {

struct test_command_site : policy_site {
    test_command_site() {
        use_rules(R"j({"tool": "write_file", "max_calls": 2},
                     {"tool": "grep", "when": "error(\"broken\")", "decision": "deny"})j");
    }

    program_result run_tests(std::string_view tests, std::vector<std::string> options = {}) const {
        options.insert(options.begin(),
                       {"test", write("t.json", fmt::format(R"({{"tests": [{}]}})", tests))});
        return belay(options);
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(test_command, test_command_site)

BOOST_AUTO_TEST_CASE(carries_state_within_a_test_and_runs_no_tool) {
    const std::string writes =
        R"("tool": "write_file", "input": {"file_path": "b", "content": ""})";
    const program_result ran = run_tests(fmt::format(R"(
        {{"name": "limit", "calls": [{{{0}, "repeat": 2, "expect": "ask"}},
                                     {{{0}, "expect": "deny", "by": "policy", "reason": "2 calls"}}]}},
        {{"name": "afresh", "calls": [{{{0}, "expect": "ask"}}]}},
        {{"name": "seeded", "state": {{"policy": {{"write_file": 2}}}},
          "calls": [{{{0}, "expect": "deny"}}]}})",
                                                     writes));
    BOOST_TEST(ran.out == "ok   limit\nok   afresh\nok   seeded\n3 passed, 0 failed\n");
    BOOST_TEST(ran.exit_code == 0);
    BOOST_TEST(!exists(path("workspace/b")));
}

BOOST_AUTO_TEST_CASE(reports_each_kind_of_failure) {
    const program_result ran = run_tests(R"({"name": "<a> & \u001b", "calls": [
        {"tool": "glob", "input": {"pattern": "*"}, "expect": "deny"},
        {"tool": "glob", "input": {"pattern": "*"}, "expect": "allow", "by": "policy"},
        {"tool": "glob", "input": {"pattern": "*"}, "expect": "allow", "reason": "other"},
        {"tool": "grep", "input": {"pattern": "x"}, "expect": "deny"},
        {"tool": "glop", "expect": "deny"}]})",
                                         {"--junit", path("junit.xml")});
    BOOST_TEST(ran.exit_code == 1);
    for (const char* part : {"t.json:2: tests[0].calls[0]: glob: expected deny, but got allow",
                             "expected a decision by policy", "expected a reason with",
                             "a hook failed", "Unknown tool", "0 passed, 1 failed"})
        BOOST_TEST(contains(ran.out, part));
    BOOST_TEST(contains(read("junit.xml"), R"(tests="1" failures="1")"));
    BOOST_TEST(contains(read("junit.xml"), R"(name="&lt;a&gt; &amp; )"));
    BOOST_TEST(lacks(ran.out + read("junit.xml"), "\x1b"));
}

BOOST_AUTO_TEST_CASE(rejects_empty_tests_and_misspelt_keys) {
    for (const char* tests :
         {"", R"({"name": "a", "calls": []})",
          R"({"name": "a", "calls": [{"tool": "glob", "expected": "deny"}]})"}) {
        const program_result ran = run_tests(tests);
        BOOST_TEST(ran.exit_code == 2);
        BOOST_TEST(contains(ran.err, "t.json:1: tests"));
    }
}

BOOST_AUTO_TEST_CASE(judges_claude_codes_tools) {
    use_plugins(
        R"({"use": "policy", "config": {"rules": [{"tool": "{bash,WebFetch}", "decision": "deny"}]}})");
    const program_result ran = run_tests(R"({"name": "a", "calls": [
        {"tool": "bash", "input": {"command": "true"}, "expect": "deny"},
        {"tool": "WebFetch", "expect": "deny"}]})",
                                         {"--hook", "--json"});
    BOOST_TEST(has_fields(json::parse(ran.out).as_object(), R"({"passed": 1, "failed": 0})"));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
