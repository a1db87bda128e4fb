#include "journal/call_tracker.hpp"

#include <boost/test/unit_test.hpp>
#include <fmt/format.h>

using namespace belay;

namespace {

/// The call that the last of these events is about.
journal::tracked_call last_call(std::string_view events) {
    journal::call_tracker tracker;
    const journal::tracked_call* call = nullptr;
    const json::value parsed = json::parse(events);
    for (const json::value& event : parsed.as_array())
        call = tracker.read(event.as_object());
    BOOST_TEST_REQUIRE(call != nullptr);
    return *call;
}

} // namespace

BOOST_AUTO_TEST_SUITE(call_tracker)

BOOST_AUTO_TEST_CASE(open_calls_keep_their_order_and_an_id_can_be_reused) {
    journal::call_tracker tracker;
    const json::value events = json::parse(R"([
        {"type": "assistant", "tool_calls": [{"id": "z", "input": {"n": 1}}, {"id": "m"}, {"id": "a"}]},
        {"type": "approval_request", "call_id": "z", "input": {"n": 2}},
        {"type": "tool_result", "call_id": "m"},
        {"type": "from_a_later_release", "call_id": "x"},
        {"type": "tool_decision", "call_id": "m", "decision": "allow"}])");
    for (const json::value& event : events.as_array())
        tracker.read(event.as_object());

    const auto open = tracker.open_calls();
    BOOST_TEST_REQUIRE(open.size() == 3U);
    BOOST_TEST(open[0]->id + open[1]->id + open[2]->id == "zam");
    BOOST_TEST(open[0]->awaits_approval());
    BOOST_TEST(open[0]->input().at("n") == 2);
    BOOST_TEST(open[0]->original_input().at("n") == 1);
    BOOST_TEST(!open[2]->status().has_value());
}

BOOST_AUTO_TEST_CASE(a_journal_of_release_0_1_gets_the_fields_that_it_lacks) {
    const auto status = [](std::string_view before, std::string_view content) {
        const std::string events =
            fmt::format(R"([{}, {{"type": "tool_result", "is_error": true, "content": "{}"}}])",
                        before, content);
        return name_of(last_call(events).status().value_or(call_status::ran));
    };
    const std::string_view start = R"({"type": "tool_start"})";
    BOOST_TEST(status(start, "Exit code 1.") == "failed");
    BOOST_TEST(status(start, "Killed by signal 9. Its effect is unknown: check.") ==
               "unknown_effect");
    BOOST_TEST(status("{}", "Invalid input for look: no text") == "invalid");
    BOOST_TEST(status("{}", "Not run: the run ended before this call.") == "not_run");
    BOOST_TEST(status(R"({"type": "tool_decision", "decision": "deny"})", "") == "denied");

    const journal::tracked_call unasked =
        last_call(R"([{"type": "tool_decision", "decision": "deny",
        "reason": "it needs approval and there is nobody to ask: permissions.write is ask"}])");
    BOOST_TEST(unasked.policy_decision() == "ask");
}

BOOST_AUTO_TEST_SUITE_END()
