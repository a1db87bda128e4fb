// `test`: runs files of policy tests, and reports them as text, JSON or JUnit XML.
#include "audit/policy_test.hpp"
#include "cli/front_end.hpp"
#include "frontends/claude_code/claude_policy.hpp"
#include "support/fs/write_file.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <fmt/format.h>

#include <fcntl.h>

#include <algorithm>

namespace belay::cli {
namespace {

struct test_options : common_options {
    std::vector<std::string> files;
    std::string junit;
    bool for_hook = false;
};

struct test_result {
    const audit::policy_test* test;
    std::vector<std::string> failures;
    double seconds = 0;

    bool passed() const { return failures.empty(); }
};

/// XML cannot hold control characters, U+FFFE or U+FFFF, even as references.
std::string xml_text(std::string_view text) {
    std::string safe = support::printable(text);
    for (const auto& [from, to] : {std::pair("&", "&amp;"),
                                   {"<", "&lt;"},
                                   {">", "&gt;"},
                                   {"\"", "&quot;"},
                                   {"\uFFFE", "\uFFFD"},
                                   {"\uFFFF", "\uFFFD"}})
        boost::replace_all(safe, from, to);
    return safe;
}

std::string junit_report(const std::vector<test_result>& results, std::size_t failed) {
    std::string xml = fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="belay" tests="{}" failures="{}" errors="0">
)",
                                  results.size(), failed);
    for (const auto& [test, failures, seconds] : results) {
        xml += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}">)",
                           xml_text(test->file), xml_text(test->name), seconds);
        if (!failures.empty())
            xml += fmt::format(R"(<failure message="{}">{}</failure>)", xml_text(failures.front()),
                               xml_text(fmt::to_string(fmt::join(failures, "\n"))));
        xml += "</testcase>\n";
    }
    return xml + "  </testsuite>\n</testsuites>\n";
}

json::object json_report(const std::vector<test_result>& results, std::size_t failed) {
    json::array tests;
    for (const test_result& each : results)
        tests.emplace_back(json::object{{"file", each.test->file},
                                        {"name", each.test->name},
                                        {"failures", json::value_from(each.failures)}});
    return {{"passed", results.size() - failed}, {"failed", failed}, {"tests", std::move(tests)}};
}

void show_test_result(console& screen, const test_result& ran) {
    screen.put_text(fmt::format("{} {}", ran.passed() ? "ok  " : "FAIL",
                                support::printable_line(ran.test->name)));
    for (const std::string& failure : ran.failures)
        for (const std::string_view line : support::split_lines(failure))
            screen.put_text(fmt::format("     {}", line));
}

std::vector<std::string> tools_in(const audit::policy_test& test) {
    std::vector<std::string> names;
    names.reserve(test.calls.size());
    for (const audit::expected_call& call : test.calls)
        names.emplace_back(text_field(call.fields, "tool"));
    return names;
}

task<int> run_tests(front_end& front, const test_options& options,
                    const std::vector<audit::policy_test>& tests) {
    const std::stop_token stop = front.cancel.get_token();
    std::vector<test_result> results;
    for (const audit::policy_test& test : tests) {
        const auto start = clock::now();
        std::optional<frontends::claude_policy> claude;
        if (options.for_hook)
            claude.emplace(front.deployment, tools_in(test), front.deployment.manifest().workspace);
        const gate::policy rules = claude ? claude->rules() : front.deployment.policy();
        auto failures = co_await audit::run_policy_test(front.deployment, rules, test, stop);
        if (stop.stop_requested())
            co_return exit_code::cancelled;
        results.push_back({&test, std::move(failures), seconds_in(clock::now() - start)});
        if (!options.json)
            show_test_result(front.screen, results.back());
    }

    const std::size_t failed =
        results.size() - std::ranges::count_if(results, &test_result::passed);
    if (options.json)
        front.screen.put_json(support::to_json_text(json_report(results, failed)));
    else
        front.screen.put_text(fmt::format("{} passed, {} failed", results.size() - failed, failed));
    if (!options.junit.empty()) {
        const auto written =
            support::write_file(options.junit, junit_report(results, failed), O_TRUNC, 0666);
        if (!written) {
            print_error(written.error().message);
            co_return exit_code::error;
        }
    }
    co_return failed == 0 ? exit_code::success : exit_code::error;
}

task<int> test_policy(test_options& options) {
    std::vector<audit::policy_test> tests;
    for (const std::string& file : options.files) {
        auto read = audit::read_policy_tests(file);
        if (!read)
            co_return refuse_usage(read.error());
        if (std::error_code absent; std::filesystem::equivalent(file, options.junit, absent))
            co_return refuse_usage(fail("--junit would overwrite the tests in {}", file));
        std::ranges::move(*read, std::back_inserter(tests));
    }
    if (options.for_hook)
        options.selection.foreign_tools = frontends::claude_tool_names();
    const std::function action = [&](front_end& front) { return run_tests(front, options, tests); };
    co_return co_await with_deployment(options, action);
}

} // namespace

command test_command() {
    const auto given = std::make_shared<test_options>();
    return {"test", "Check the gate's decisions against files of policy tests; no tool runs",
            given->after({{"FILE", "", "A file of policy tests", &given->files, true},
                          {"--junit", "FILE", "Also write a JUnit XML report", &given->junit},
                          {"--hook", "", "Judge the calls as Claude Code's, as `hook` does",
                           &given->for_hook}}),
            [given] { return test_policy(*given); }};
}

} // namespace belay::cli
