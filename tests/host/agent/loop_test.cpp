#include "tests/support/is_running.hpp"
#include "tests/support/probe_site.hpp"

#include <fmt/core.h>

#include <csignal>

using namespace belay;
using namespace belay::test;

namespace {

json::object probe(std::string_view tool, std::string_view text, std::string_view act = "") {
    return calls(tool, json::serialize(json::object{{"text", text}, {"act", act}}));
}

std::string contents(const program_result& ran) {
    std::string all;
    for (const json::object& result : ran.events("tool_result"))
        all.append(text_field(result, "content")).append("|");
    return all;
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(loop, probe_site)

BOOST_AUTO_TEST_CASE(neighbouring_reads_run_together_and_keep_the_models_order) {
    const auto ran =
        run({together({probe("look", "a", "meet"), probe("look", "b", "meet")}), says("done")});
    BOOST_TEST(contents(ran) == "a|b|");
}

BOOST_AUTO_TEST_CASE(other_calls_run_alone_and_the_next_is_judged_only_after_them) {
    deploy({}, R"("permissions": {"write": "allow"})");
    const auto ran = run({together({probe("look", "a"), probe("change", "b"), probe("change", "c"),
                                    probe("look", "d")}),
                          says("done")});
    BOOST_TEST(trace() == "+a -a +b -b +c -c +d -d ");
    const auto seq = [&](std::string_view type, int index) {
        return ran.events(type).at(index).at("seq").as_int64();
    };
    BOOST_TEST(seq("tool_decision", 2) > seq("tool_result", 1));
    BOOST_TEST(seq("tool_decision", 3) > seq("tool_result", 2));
}

BOOST_AUTO_TEST_CASE(the_loop_continues_after_a_denial_an_unknown_tool_and_a_bad_input) {
    const auto ran = run({together({probe("wreck", "a"), probe("nothing", "b"),
                                    calls("look", R"({"txet": 1})"), probe("look", "c", "data")}),
                          says("done")});
    BOOST_TEST(ran.exit_code == 0);
    BOOST_TEST(ran.events("tool_result").size() == 4);
    BOOST_TEST(trace() == "+c -c ");
}

BOOST_AUTO_TEST_CASE(after_a_refusal_the_other_calls_get_results_and_do_not_run) {
    deploy({}, R"("permissions": {"destructive": "refuse"})");
    const auto ran = run({together({probe("wreck", "a"), probe("look", "b")}), says("done")});
    BOOST_TEST(has_fields(ran.event("result"), R"({"outcome": "refusal", "steps": 1,
                                                   "refusal": {"tool": "wreck", "by": "permissions"}})"));
    BOOST_TEST(contains(contents(ran), "|Not run"));
    BOOST_TEST(trace() == "");
}

BOOST_AUTO_TEST_CASE(parallel_changes_of_state_are_merged) {
    const auto ran =
        run({together({probe("look", "a", "remember"), probe("look", "b", "remember")}),
             probe("look", "c", "remember"), says("done")});
    BOOST_TEST(json::parse(ran.content()) == json::parse(R"({"a": true, "b": true})"));
}

BOOST_AUTO_TEST_CASE(max_steps_ends_the_run_in_limit) {
    deploy({}, R"("limits": {"max_steps": 2})");
    const auto ran = run({probe("look", "a"), probe("look", "b"), says("done")});
    BOOST_TEST(ran.exit_code == 4);
    BOOST_TEST(contains(text_field(ran.event("result"), "error"), "max_steps"));
    BOOST_TEST(run({probe("look", "a"), says("done")}).exit_code == 0);
}

BOOST_AUTO_TEST_CASE(max_seconds_cuts_a_call_off_and_stop_hooks_still_run) {
    deploy({hook("last", "Stop")}, R"("limits": {"max_seconds": 0.3})");
    const auto ran = run({probe("look", "a", "hang"), says("done")});
    BOOST_TEST(ran.exit_code == 4);
    BOOST_TEST(contains(text_field(ran.event("result"), "error"), "max_seconds"));
    BOOST_TEST(has_fields(received_by("last").at(0), R"({"payload": {"outcome": "limit"}})"));
}

BOOST_AUTO_TEST_CASE(a_model_that_repeats_a_failing_call_is_told_and_then_stopped) {
    const auto ran = run(std::vector(9, probe("look", "a", "fail")));
    BOOST_TEST(has_fields(ran.event("result"), R"({"outcome": "limit", "steps": 5})"));
    BOOST_TEST(contains(text_field(ran.events("context").at(0), "text"), "same failing call"));
}

BOOST_AUTO_TEST_CASE(a_model_that_repeats_a_call_for_the_same_result_is_told_once) {
    std::vector replies(7, probe("look", "a", "data"));
    replies.push_back(says("done"));
    const auto ran = run(replies);
    BOOST_TEST(ran.exit_code == 0);
    BOOST_TEST(ran.events("context").size() == 1);
}

BOOST_AUTO_TEST_CASE(a_failing_call_may_be_tried_again_after_each_change) {
    deploy({}, R"("permissions": {"write": "allow"})");
    std::vector replies(8, together({probe("change", "edit"), probe("look", "test", "fail")}));
    replies.push_back(says("done"));
    const auto ran = run(replies);
    BOOST_TEST(ran.exit_code == 0);
    BOOST_TEST(ran.events("context").empty());
}

BOOST_AUTO_TEST_CASE(a_signal_ends_the_run_with_a_result_for_every_call_and_no_child) {
    deploy({}, R"("permissions": {"write": "allow"})");
    for (const int signal : {SIGINT, SIGTERM}) {
        const auto pid_file = path(fmt::format("workspace/pid{}", signal));
        const auto reply = together(
            {probe("change", fmt::format("sleep 600 & echo $! > pid{}; wait", signal), "spawn"),
             probe("look", "later")});
        program running(belay_options({"run", "--json", replay_option({reply}), "go"}));
        BOOST_TEST_REQUIRE(eventually([&] { return exists(pid_file) && file_size(pid_file) > 0; }));
        ::kill(running.pid(), signal);

        const auto ran = running.wait();
        BOOST_TEST(ran.exit_code == 130);
        BOOST_TEST(
            has_fields(ran.events().back(), R"({"type": "result", "outcome": "cancelled"})"));
        BOOST_TEST(contains(contents(ran), "unknown effect"));
        BOOST_TEST(contains(contents(ran), "|Not run"));
        const int child = std::stoi(read_text(pid_file));
        BOOST_TEST(eventually([&] { return !is_running(child); }));
    }
}

BOOST_AUTO_TEST_CASE(a_signal_ends_the_run_though_a_tool_ignores_it) {
    program running(
        belay_options({"run", "--json", replay_option({probe("look", "a", "hang")}), "go"}));
    BOOST_TEST_REQUIRE(eventually([&] { return trace() == "+a "; }));
    ::kill(running.pid(), SIGINT);
    BOOST_TEST(has_fields(running.wait().event("result"), R"({"outcome": "cancelled"})"));
}

BOOST_AUTO_TEST_SUITE_END()
