// Parallel calls and a plugin's session state.
#include "gate/state_patch.hpp"
#include "tests/support/probe_site.hpp"

#include <fmt/format.h>

using namespace belay;
using namespace belay::test;

namespace {

struct counting_site : probe_site {
    /// Makes ten calls in one reply, checks that each success was counted, and gives their number.
    std::int64_t successes(std::string_view tool, std::string_view config,
                           std::string_view keys = {}) {
        deploy({fmt::format(R"({{"use": "{}", "config": {}, {}}})", fixture_plugin("counter"),
                            config, keys)});
        const auto ran = run({together(std::vector(10, calls(tool, "{}"))), says("done")});
        const std::int64_t count =
            std::ranges::count_if(ran.events("tool_result"), [](const json::object& result) {
                return result.at("is_error") == false;
            });
        BOOST_TEST(ran.event("state").at("patch").at("count") == count);
        return count;
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(parallel_state, counting_site)

BOOST_AUTO_TEST_CASE(a_limit_holds_within_one_reply) {
    BOOST_TEST(successes("count", R"({"limit": 3})") == 3);
    BOOST_TEST(successes("count", R"({"limit": 3})", R"("isolation": "process")") == 3);
}

BOOST_AUTO_TEST_CASE(hooks_count_every_call) {
    BOOST_TEST(successes("look", R"({"in_hook": true, "delay_ms": 20})") == 10);
}

BOOST_AUTO_TEST_CASE(slow_calls_that_overlap_fail_and_lose_no_update) {
    BOOST_TEST(successes("count", R"({"delay_ms": 400})") >= 1);
}

BOOST_AUTO_TEST_CASE(patches_conflict_only_where_one_would_be_lost) {
    const auto conflict = [](const char* first, const char* second) {
        return gate::patches_conflict(json::parse(first).as_object(),
                                      json::parse(second).as_object());
    };
    BOOST_TEST(conflict(R"({"n": 1})", R"({"n": 1})"));
    BOOST_TEST(conflict(R"({"a": {"b": true}})", R"({"a": null})"));
    BOOST_TEST(conflict(R"({"a": true})", R"({"a": false})"));
    BOOST_TEST(!conflict(R"({"a": {"b": 1}})", R"({"a": {"c": 1}})"));
    BOOST_TEST(!conflict(R"({"a": true})", R"({"a": true})"));
}

BOOST_AUTO_TEST_SUITE_END()
