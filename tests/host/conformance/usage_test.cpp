// The command line, the cases file and the reports.
#include "tests/host/conformance/conformance_site.hpp"

#include <csignal>

namespace belay::test {
namespace {

struct cases_site : conformance_site {
    program_result try_cases(std::string_view text) const {
        return conformance(
            {fixture("sound"), "--cases", write("my cases.json", text), "--run_test=*/14*"});
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(usage, cases_site)

BOOST_AUTO_TEST_CASE(filters_work_with_and_without_a_separator) {
    const std::vector<std::string> commands[]{
        {fixture("sound"), "--run_test=*/06*"},
        {fixture("sound"), "--", "--run_test=*/06*"},
        {"-t", "*/06*", "--", fixture("sound"), "--config={}"}};
    for (const auto& arguments : commands)
        BOOST_TEST(conformance(arguments).out ==
                   "passed   description/06_interfaces\n\n1 passed\n");

    const program_result listed = conformance({"--list_content"});
    BOOST_TEST(listed.exit_code == 0);
    BOOST_TEST(contains(listed.err, "20_worker"));
}

BOOST_AUTO_TEST_CASE(the_version_equals_that_of_belay) {
    const std::string of_belay = belay({"--version"}).out;
    BOOST_TEST(conformance({"--version"}).out ==
               "belay-conformance" + of_belay.substr(of_belay.find(' ')));
}

BOOST_AUTO_TEST_CASE(junit_has_failures_and_skips) {
    BOOST_TEST(check_fixture("has_no_cancel", {"--logger=JUNIT,all,report.xml"}).exit_code == 1);
    const std::string report = read("workspace/report.xml");
    BOOST_TEST(contains(report, "failures=\"1\""));
    BOOST_TEST(contains(report, "all five functions"));
    BOOST_TEST(contains(report, "<skipped"));

    const program_result piped = check_fixture("sound", {"--log_format=JUNIT", "-t", "binary"});
    BOOST_TEST(piped.out.starts_with("<?xml"), piped.out);
    BOOST_TEST(contains(piped.out, "failures=\"0\""));
}

BOOST_AUTO_TEST_CASE(in_process_a_crash_reaches_the_debugger) {
    BOOST_TEST(check_fixture("sound", {"--in-process"}).exit_code == 0);
    env["TMPDIR"] = path(); // The crashed process cannot remove its scratch folder.
    BOOST_TEST(check_fixture("assumes_a_log", {"--in-process", "-t", "*/10*"}).exit_code ==
               -SIGSEGV);
}

BOOST_AUTO_TEST_CASE(wrong_usage_is_exit_2_with_the_cause) {
    const std::string sound = fixture("sound");
    const std::pair<std::vector<std::string>, const char*> mistakes[]{
        {{}, "name the plugin"},
        {{"missing.so"}, "missing.so: there is no such file"},
        {{sound, sound}, "one plugin only"},
        {{sound, "--config"}, "--config needs a value"},
        {{sound, "--config", "[]"}, "must be a JSON object"},
        {{sound, "--cases", "missing.json"}, "missing.json"},
        {{sound, "--timeout", "soon"}, "whole number"},
        {{sound, "--casse=x"}, "casse"},
        {{sound, "--run_test=nothing"}, "no test cases"}};
    for (const auto& [arguments, cause] : mistakes) {
        const program_result run = conformance(arguments);
        BOOST_TEST(run.exit_code == 2, cause);
        BOOST_TEST(contains(run.err, cause));
    }
}

BOOST_AUTO_TEST_CASE(a_mistake_in_the_cases_is_named) {
    const std::pair<const char*, const char*> mistakes[]{
        {"{}", "a JSON array"},
        {"[\n{\"tool\": echo}]", "my cases.json:2:"},
        {R"([{"tool": "echo", "tool": "other"}])", "is repeated"},
        {R"([{"tool": "echo"}, {"tool": "echo", "expects": {}}])", "case 2: "},
        {R"([{"tool": "echo", "hook": "Stop"}])", "either"},
        {R"([{"hook": "Stop", "input": {}}])", "either"},
        {R"([{"tool": "echo", "files": {"../outside": ""}}])", "relative path"}};
    for (const auto& [text, cause] : mistakes) {
        const program_result run = try_cases(text);
        BOOST_TEST(run.exit_code == 2, text);
        BOOST_TEST(contains(run.err, cause));
    }
}

BOOST_AUTO_TEST_CASE(a_cases_file_may_have_a_bom_crlf_and_comments) {
    const program_result run =
        try_cases("\xEF\xBB\xBF[ // One.\r\n{\"tool\": \"echo\", \"expect\": {\"is_error\": false, "
                  "\"data\": null}},\r\n/** Two. **/] // End.");
    BOOST_TEST(run.exit_code == 0, run.out + run.err);
}

BOOST_AUTO_TEST_CASE(an_unmet_case_fails) {
    const std::pair<const char*, const char*> unmet[]{
        {R"([{"name": "greets", "tool": "echo", "expect": {"content": "hello"}}])",
         R"(on case 1 (greets), content is "goodbye", and the case expects "hello")"},
        {R"([{"tool": "echo", "contains": "hello"}])", "in its content or reason"},
        {R"([{"hook": "PreToolUse", "expect": {"decision": "deny"}}])", "decision is absent"},
        {R"([{"tool": "eccho"}])", "the tool eccho, which the plugin does not list"},
        {R"([{"hook": "Stop"}])", "the hook Stop, which the plugin does not list"}};
    for (const auto& [text, cause] : unmet) {
        const program_result run = try_cases(text);
        BOOST_TEST(run.exit_code == 1, text);
        BOOST_TEST(contains(run.out, cause));
    }
}

BOOST_AUTO_TEST_CASE(an_error_that_no_case_expects_is_a_warning) {
    const auto cases =
        write("cases.json", R"([{"tool": "read_file", "input": {"file_path": "a"}}])");
    const program_result run =
        conformance({build_path("lib/belay/plugins/libfiles.so"), "--cases", cases, "-t", "*/14*"});
    BOOST_TEST(run.exit_code == 0);
    BOOST_TEST(contains(run.out, "case 1 (read_file) gave an error"));
}

BOOST_AUTO_TEST_CASE(a_plugin_that_needs_config_says_so) {
    const program_result run = conformance({build_path("lib/belay/plugins/librunbooks.so")});
    BOOST_TEST(run.exit_code == 1);
    BOOST_TEST(contains(run.out, "give one with --config"));
    BOOST_TEST(contains(run.out, "directory"));
    BOOST_TEST(contains(run.out, "1 failed"));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
