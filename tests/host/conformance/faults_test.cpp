// Each check catches a plugin that has its particular fault.
#include "tests/host/conformance/conformance_site.hpp"
#include "tests/support/occurrences.hpp"

#include <fmt/format.h>

#include <list>

namespace belay::test {
namespace {

struct fault {
    const char* fixture;
    const char* outcome;
    const char* check;
    const char* message;
    bool fails_only_this_check = true;
};

constexpr fault faults[]{
    {"needs_a_missing_symbol", "failed", "binary/01_loading", "undefined symbol: nowhere_defined"},
    {"exports_a_helper", "failed", "binary/02_exports", "it exports helper;"},
    {"describes_with_a_thread", "failed", "binary/03_describing", "started a thread"},
    {"has_no_cancel", "failed", "description/04_table", "all five functions"},
    {"describes_in_latin_1", "failed", "description/04_table", "not valid UTF-8"},
    {"changes_its_description", "failed", "description/05_consistency", "same each time"},
    {"matches_a_prefix", "failed", "description/06_interfaces", "\"belay.plugin.extra\", 1"},
    {"has_a_wrong_example", "failed", "description/07_schemas",
     "an example in the input schema of echo"},
    {"fails_without_a_message", "failed", "lifecycle/08_creation",
     "`colour`, it failed with no message"},
    {"counts_in_a_static", "failed", "lifecycle/09_separation", "after calls to another instance"},
    {"keeps_one_host", "failed", "lifecycle/09_separation", "another instance's belay_host"},
    {"assumes_a_log", "crashed", "lifecycle/10_missing_services", "signal 11"},
    {"remembers_outside_its_state", "failed", "lifecycle/11_state",
     "a new instance with the saved state", false},
    {"aborts_on_junk_state", "crashed", "lifecycle/11_state", "with junk in its state"},
    {"leaks_a_descriptor", "failed", "lifecycle/12_leftovers", "leaves 1 descriptor open"},
    {"leaves_a_child", "failed", "lifecycle/12_leftovers", "left a child process"},
    {"calls_after_destroy", "failed", "lifecycle/12_leftovers", "after `destroy` had returned",
     false},
    {"completes_twice", "failed", "calls/13_completion", "completed case 1 (echo) twice"},
    {"reports_after_completing", "failed", "calls/13_completion", "after completing it"},
    {"misspells_a_denial", "failed", "calls/14_answers", "decison"},
    {"rewrites_against_the_schema", "failed", "calls/14_answers", "rewrote the input"},
    {"proposes_a_foreign_call", "failed", "calls/14_answers",
     "bash, which is not one of its tools"},
    {"promises_an_answer", "failed", "calls/14_answers", "neither text nor output"},
    {"expects_a_terminator", "failed", "calls/15_borrowing",
     "payload of case 1 (echo) past its end", false},
    {"keeps_its_config", "failed", "calls/15_borrowing", "payload of the creation after", false},
    {"expects_a_fixed_layout", "failed", "calls/16_tolerance", "with an unknown field"},
    {"reads_on_the_loop", "failed", "calls/17_conduct", "`read` from a non_blocking entry"},
    {"throws", "failed", "calls/17_conduct", "an exception escaped from case 1", false},
    {"cancels_for_good", "failed", "calls/18_cancelling", "after other calls were cancelled"},
    {"ignores_cancel", "failed", "calls/18_cancelling", "still ran 2 s after `cancel`", false},
    {"shares_one_buffer", "failed", "calls/19_overlapping", "in parallel with other calls", false},
    {"shares_one_state", "failed", "calls/19_overlapping", "with another session's calls", false},
    {"drops_pending_work", "failed", "calls/19_overlapping", "was pending", false},
    {"fails_in_a_worker", "failed", "calls/20_worker", "no token", false},
    {"reads_the_environment", "failed", "calls/20_worker", "in a worker"},
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(faults_are_caught, conformance_site)

BOOST_AUTO_TEST_CASE(a_correct_plugin_passes_every_check) {
    for (const char* name : {"sound", "tells_the_time", "answers_later"}) {
        const program_result run = check_fixture(name);
        BOOST_TEST(run.exit_code == 0, run.out);
        BOOST_TEST(occurrences(run.out, "passed  ") + occurrences(run.out, "warning  ") == 20U,
                   run.out);
    }
}

BOOST_AUTO_TEST_CASE(each_fault_fails_its_own_check) {
    env["FIXTURE_TOKEN"] = "set";
    std::list<program> runs;
    for (const fault& broken : faults)
        runs.emplace_back(fixture_options(
            broken.fixture, {"-t", broken.fails_only_this_check ? "*" : broken.check}));
    for (const fault& broken : faults) {
        BOOST_TEST_INFO_SCOPE(broken.fixture);
        const program_result run = runs.front().wait();
        runs.pop_front();
        BOOST_TEST(run.exit_code == 1);
        BOOST_TEST(contains(run.out, fmt::format("{:8} {}\n", broken.outcome, broken.check)));
        BOOST_TEST(contains(run.out, broken.message));
        BOOST_TEST(occurrences(run.out, "failed   ") + occurrences(run.out, "crashed  ") == 1U,
                   run.out);
    }
}

BOOST_AUTO_TEST_CASE(a_lost_call_and_a_hang_end_at_the_deadline) {
    program hanging(fixture_options("hangs_while_describing", {"--timeout=2", "-t", "*/03*"}));
    const program_result lost = check_fixture("never_completes", {"--timeout=2", "-t", "*/13*"});
    BOOST_TEST(lost.exit_code == 1);
    BOOST_TEST(contains(lost.out, "had not completed case 1 (echo) after 2 s"));

    const program_result hung = hanging.wait();
    BOOST_TEST(hung.exit_code == 1);
    BOOST_TEST(contains(hung.out, "hung for more than 2 s while asking for its description"));
}

BOOST_AUTO_TEST_CASE(exit_0_counts_as_a_crash_and_plugin_output_stays_out_of_the_report) {
    const program_result run = check_fixture("exits_in_a_call", {"--run_test=*/09*,14*"});
    BOOST_TEST(run.exit_code == 1);
    BOOST_TEST(occurrences(run.out, "exit code 0 while answering case 1 (echo)") == 2U, run.out);
    BOOST_TEST(lacks(run.out, "a stray line"));
    BOOST_TEST(contains(run.err, "a stray line"));
}

BOOST_AUTO_TEST_CASE(a_filter_cannot_hide_that_the_plugin_does_not_load) {
    const program_result run = check_fixture("needs_a_missing_symbol", {"--run_test=*/14*"});
    BOOST_TEST(run.exit_code == 1);
    BOOST_TEST(contains(run.out, "it does not load"));
}

BOOST_AUTO_TEST_CASE(no_tool_is_called_without_a_case) {
    const program_result run = conformance({fixture("exits_in_a_call")});
    BOOST_TEST(run.exit_code == 0, run.out);
    BOOST_TEST(contains(run.out, "no case calls echo"));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
