#include "support/json/json_text.hpp"
#include "tests/support/plugin_site.hpp"

using namespace belay;
using namespace belay::test;

BOOST_FIXTURE_TEST_SUITE(plan_plugin, plugin_site)

BOOST_AUTO_TEST_CASE(keeps_its_list_in_the_sessions_state) {
    use_plugins(R"({"use": "plan"})");
    const auto ran =
        run({calls("todo_write", R"({"todos": [{"content": "look", "status": "completed"},
                                                            {"content": "mend", "status": "pending"}]})"),
             says("done")});
    BOOST_TEST(ran.content() == "1 of 2 done.\n[completed] look\n[pending] mend");
    BOOST_TEST(contains(support::to_json_text(ran.event("state")), "mend"));
    BOOST_TEST(call("todo_write", R"({"todos": [{"content": "x", "status": "soon"}]})").exit_code ==
               1);
}

BOOST_AUTO_TEST_SUITE_END()
