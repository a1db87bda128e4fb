// belay-conformance: the checks as a Boost.Test program.
#include "async/waiting.hpp"
#include "conformance/checks.hpp"
#include "conformance/runner.hpp"
#include "plugin/worker.hpp"
#include "runtime/provenance.hpp"
#include "support/text/text.hpp"

// The static library has unit_test_main in one object with a `main` of its own.
#define BOOST_TEST_NO_MAIN
#include <boost/test/impl/unit_test_main.ipp>
#include <boost/test/unit_test.hpp>
#include <fmt/format.h>

#include <charconv>
#include <csignal>
#include <span>

namespace belay::conformance {
namespace {

namespace fs = std::filesystem;
namespace unit_test = boost::unit_test;

constexpr int exit_failed = 1;
constexpr int exit_usage = 2;

constexpr std::string_view usage = R"(Usage: belay-conformance PLUGIN.so [OPTIONS]

Checks that a plugin follows Belay's ABI. It runs the plugin's code.

  --config JSON       The plugin's config, as in a manifest.
  --cases FILE        Calls to make, and what to expect. Tools are called on nothing else.
  --timeout SECONDS   How long one step of a check may take. Default: 30.
  --in-process        No child processes and no deadlines, for a debugger.
  --version           Print Belay's version.

Other options are Boost.Test's, such as:
  --list_content                  Name the checks.
  --run_test=calls                Run some: a group, or '*/18*'.
  --logger=JUNIT,all,report.xml   Write a JUnit report.

Exit code: 0 if no check failed or crashed, 1 if one did, 2 for wrong usage.
)";

constexpr std::array<check, 20> checks{{
    {1, "binary", "loading", check_loading},
    {2, "binary", "exports", check_exports},
    {3, "binary", "describing", check_describing},
    {4, "description", "table", check_table},
    {5, "description", "consistency", check_consistency},
    {6, "description", "interfaces", check_interfaces},
    {7, "description", "schemas", check_schemas},
    {8, "lifecycle", "creation", check_creation},
    {9, "lifecycle", "separation", check_separation},
    {10, "lifecycle", "missing_services", check_missing_services},
    {11, "lifecycle", "state", check_state},
    {12, "lifecycle", "leftovers", check_leftovers},
    {13, "calls", "completion", check_completion},
    {14, "calls", "answers", check_answers},
    {15, "calls", "borrowing", check_borrowing},
    {16, "calls", "tolerance", check_tolerance},
    {17, "calls", "conduct", check_conduct},
    {18, "calls", "cancelling", check_cancelling},
    {19, "calls", "overlapping", check_overlapping},
    {20, "calls", "worker", check_worker},
}};

/// Boost.Test passes nothing to the function that sets its tests up, so this is global.
struct {
    run_options options;
    std::vector<std::string> boost_arguments{"belay-conformance"};
    std::FILE* out = stdout; // Standard error, when Boost.Test has a log to write.
    std::map<int, const unit_test::test_case*> tests;
    std::map<int, check_result> results;
} run;

result<void> set_option(std::string_view name, std::string_view value) {
    if (name == "--config") {
        const auto config = parse_written_json(value, "--config");
        if (!config)
            return config.error();
        if (!config->is_object())
            return fail("--config: it must be a JSON object");
        run.options.config = config->get_object();
    } else if (name == "--cases") {
        auto cases = read_cases(value);
        if (!cases)
            return cases.error();
        run.options.cases = std::move(*cases);
    } else {
        int seconds = 0;
        if (std::from_chars(value.begin(), value.end(), seconds).ptr != value.end() || seconds < 1)
            return fail("--timeout takes a whole number of seconds, from 1");
        run.options.timeout = std::chrono::seconds(seconds);
    }
    return {};
}

bool has_boost_option(std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(run.boost_arguments, [&](const std::string& argument) {
        return std::ranges::any_of(starts, [&](auto start) { return argument.starts_with(start); });
    });
}

/// Takes this program's own arguments, and leaves the rest for Boost.Test.
result<void> read_arguments(std::span<char*> arguments) {
    for (std::size_t index = 1; index < arguments.size(); ++index) {
        const std::string_view argument = arguments[index];
        const std::string_view name = argument.substr(0, argument.find('='));
        const bool has_next = index + 1 < arguments.size();
        if (name == "--config" || name == "--cases" || name == "--timeout") {
            if (name == argument && !has_next)
                return fail("{} needs a value", name);
            if (auto set = set_option(name, name == argument ? arguments[++index]
                                                             : argument.substr(name.size() + 1));
                !set)
                return set;
        } else if (argument == "--in-process") {
            run.options.in_process = true;
        } else if (argument.starts_with('-')) {
            if (argument != "--")
                run.boost_arguments.emplace_back(argument);
            if (argument.size() == 2 && has_next &&
                std::string_view("tlfkrmeo").find(argument[1]) != argument.npos)
                run.boost_arguments.emplace_back(arguments[++index]); // A short option's value.
        } else if (!run.options.library.empty() || !fs::is_regular_file(argument)) {
            return fail("{}: {}", argument,
                        run.options.library.empty() ? "there is no such file"
                                                    : "give one plugin only");
        } else {
            run.options.library = fs::absolute(argument);
        }
    }
    return {};
}

/// Runs the check. It is registered as its test's precondition, which is the only way to make
/// Boost.Test skip a test at run time.
boost::test_tools::assertion_result perform(const check& chosen) {
    const check_result& checked = run.results[chosen.number] = run_check(
        chosen, run.options, [](int number) { return run.tests.at(number)->is_enabled(); });
    fmt::print(run.out, "{:8} {}\n", name_of(checked.ended),
               run.tests.at(chosen.number)->full_name());
    for (const std::string& message : checked.messages)
        for (const std::string_view line : support::split_lines(message))
            fmt::print(run.out, "{:11}{}\n", "", support::printable_line(line));
    std::fflush(run.out);

    boost::test_tools::assertion_result has_run(checked.ended != check_status::skipped);
    if (!has_run)
        has_run.message() << support::printable_line(checked.messages.back());
    return has_run;
}

void report(const check_result& checked) {
    const std::string text = support::printable(
        fmt::format("{}: {}", name_of(checked.ended), fmt::join(checked.messages, "\n")));
    BOOST_WARN_MESSAGE(checked.ended != check_status::warning, text);
    BOOST_CHECK_MESSAGE(checked.ended < check_status::failed, text);
}

unit_test::test_suite* add_tests(int, char**) {
    unit_test::framework::master_test_suite().p_name.value = "conformance";
    std::map<std::string_view, unit_test::test_suite*> groups;
    for (const check& next : checks) {
        unit_test::test_suite*& group = groups[next.group];
        if (!group) {
            group = BOOST_TEST_SUITE(std::string(next.group));
            unit_test::framework::master_test_suite().add(group);
        }
        unit_test::test_case* test = unit_test::make_test_case(
            [&next] { report(run.results.at(next.number)); },
            fmt::format("{:02}_{}", next.number, next.name), __FILE__, __LINE__);
        test->add_precondition([&next](unit_test::test_unit_id) { return perform(next); });
        group->add(test);
        run.tests[next.number] = test;
    }
    return nullptr;
}

int conclude() {
    std::map<check_status, int> counts;
    std::string abort_reason;
    for (const auto& [number, checked] : run.results) {
        ++counts[checked.ended];
        abort_reason = checked.abort_reason.empty() ? abort_reason : checked.abort_reason;
    }
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [ended, count] : counts)
        parts.push_back(ended == check_status::warning
                            ? support::count_of(count, "warning")
                            : fmt::format("{} {}", count, name_of(ended)));
    fmt::print(run.out, "\n{}\n", fmt::join(parts, ", "));

    const bool has_failure = counts.rbegin()->first >= check_status::failed;
    if (!has_failure && !abort_reason.empty()) // The check that owns the rule did not reproduce it.
        fmt::print(run.out, "A check could not finish: {}\n", support::printable(abort_reason));
    return has_failure || !abort_reason.empty() ? exit_failed : 0;
}

int run_checks(std::span<char*> arguments) {
    result<void> read = read_arguments(arguments);
    if (read &&
        (has_boost_option({"-h", "-?"}) || std::ranges::count(run.boost_arguments, "--help") > 0)) {
        fmt::print("{}", usage);
        return 0;
    }
    if (read && std::ranges::count(run.boost_arguments, "--version") > 0) {
        fmt::print("belay-conformance {}\n", runtime::host_version());
        return 0;
    }
    if (read && run.options.library.empty() && !has_boost_option({"--list_", "--help"}))
        read = fail("name the plugin to check");
    if (!read) {
        fmt::print(stderr, "belay-conformance: {}\nSee belay-conformance --help.\n",
                   support::printable(read.error().message));
        return exit_usage;
    }
    run.options.config_folder = fs::current_path();
    if (run.options.in_process)
        run.options.timeout = std::chrono::hours(24);

    // Boost.Test is silent unless a log is requested.
    ::setenv("BOOST_TEST_REPORT_LEVEL", "no", 0);
    if (has_boost_option({"--log", "--output_format", "-l", "-f", "-k", "-o"}) ||
        std::getenv("BOOST_TEST_LOG_FORMAT"))
        run.out = stderr;
    else
        ::setenv("BOOST_TEST_LOG_LEVEL", "nothing", 0);

    std::vector<char*> passed_on(run.boost_arguments.size() + 1);
    std::ranges::transform(run.boost_arguments, passed_on.begin(),
                           [](std::string& text) { return text.data(); });
    const int code = unit_test::unit_test_main(add_tests, static_cast<int>(passed_on.size() - 1),
                                               passed_on.data());
    if (run.results.empty())
        return code == 0 ? 0 : exit_usage;
    const int concluded = conclude();
    return code == 0 ? concluded : exit_failed;
}

} // namespace
} // namespace belay::conformance

int main(int argc, char** argv) {
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGCHLD, SIG_DFL);
    int code = 0;
    if (argc == 2 && argv[1] == std::string_view("worker")) // Check 20's worker.
        belay::async::run_loop(belay::plugin::serve_as_worker);
    else
        code = belay::conformance::run_checks({argv, argv + argc});
    std::fflush(nullptr);
    std::quick_exit(code); // A plugin's threads may still be running.
}
