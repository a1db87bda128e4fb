#include "frontends/alerts/alert_attempt.hpp"

#include <boost/test/unit_test.hpp>

namespace belay::test {
namespace {

/// The failure of an attempt that `kubernetes` grouped, in which a call proposed by `hook` failed.
std::optional<std::string> failure_after_failed_call_of(std::string_view hook) {
    frontends::alert_attempt attempt;
    attempt.grouped_by = "kubernetes";
    attempt.observe({event_type::hook_calls, {{"by", hook}}});
    attempt.observe({event_type::tool_result, {{"status", "failed"}, {"content", "refused"}}});
    return attempt.failure_in({gate::turn_outcome::answer});
}

} // namespace

BOOST_AUTO_TEST_CASE(only_a_failed_call_of_the_grouping_plugin_is_an_outage) {
    BOOST_TEST(failure_after_failed_call_of("kubernetes").value_or("") == "refused");
    BOOST_TEST(!failure_after_failed_call_of("runbooks").has_value());
}

} // namespace belay::test
