// A tool that misbehaves fails only its own call.
#include "tests/support/probe_site.hpp"

using namespace belay;
using namespace belay::test;

namespace {

struct fault_site : probe_site {
    json::object result_of(std::string_view tool, const std::string& act) const {
        const auto ran = run({calls(tool, R"({"act": ")" + act + "\"}"), says("done")});
        BOOST_TEST(has_fields(ran.event("result"), R"({"outcome": "answer", "text": "done"})"));
        return ran.event("tool_result");
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(tool_faults, fault_site)

BOOST_AUTO_TEST_CASE(a_failure_and_an_exception_are_error_results) {
    BOOST_TEST(
        has_fields(result_of("look", "fail"), R"({"is_error": true, "content": "it went wrong"})"));
    BOOST_TEST(has_fields(result_of("look", "throw"),
                          R"({"is_error": true, "content": "look failed: out of luck"})"));
}

BOOST_AUTO_TEST_CASE(invalid_utf8_is_replaced_and_a_flood_is_cut) {
    BOOST_TEST(result_of("look", "bad_utf8").at("content") == "caf\uFFFD");
    const json::object flood = result_of("look", "flood");
    BOOST_TEST(text_field(flood, "content").size() < (8U << 20) + 100);
    BOOST_TEST(text_field(flood, "content").ends_with("[Cut at 8 MiB of 20971520 bytes.]"));
}

BOOST_AUTO_TEST_CASE(a_stray_print_does_not_corrupt_the_json_output) {
    const auto ran = call("look", R"({"act": "print"})");
    BOOST_TEST(lacks(ran.out, "stray"));
    BOOST_TEST(contains(ran.err, "stray"));
}

BOOST_AUTO_TEST_CASE(a_timed_out_call_that_is_not_a_read_is_of_unknown_effect) {
    deploy({}, R"("permissions": {"write": "allow"})", R"("timeout_s": 0.3)");
    BOOST_TEST(result_of("look", "hang").at("content") == "look failed: it timed out after 0.3 s");
    BOOST_TEST(
        contains(text_field(result_of("change", "wait_for_stop"), "content"), "unknown effect"));
}

BOOST_AUTO_TEST_CASE(hung_tools_starve_no_hook_even_of_their_own_plugin) {
    deploy({}, "", R"("config": {"guard": true}, "timeout_s": 3000)");
    const auto many = together(std::vector(300, calls("look", R"({"act": "hang"})")));
    const program running(belay_options({"run", "--json", replay_option({many}), "go"}));
    BOOST_TEST(eventually([&] {
        const std::string out = running.out();
        return program_result{.out = out.substr(0, out.rfind('\n') + 1)}
                   .events("tool_start")
                   .size() == 300;
    }));
}

BOOST_AUTO_TEST_CASE(progress_is_an_unstored_event_and_a_log_line_goes_to_standard_error) {
    const auto ran = call("look", R"({"act": "report"})");
    BOOST_TEST(has_fields(ran.event("tool_progress"), R"({"text": "half way"})"));
    BOOST_TEST(!ran.event("tool_progress").contains("seq"));
    BOOST_TEST(contains(ran.err, "probe: careful"));
}

BOOST_AUTO_TEST_SUITE_END()
