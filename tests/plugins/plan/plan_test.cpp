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

BOOST_AUTO_TEST_CASE(the_latest_plan_and_the_instructions_survive_every_summary) {
    int step = 0;
    const model_server server([&step](const json::object& request) {
        if (!request.contains("tools"))
            return says("notes");
        json::object reply = calls("glob", fmt::format(R"({{"pattern": "{}"}})", ++step));
        if (step <= 2)
            reply =
                calls("todo_write",
                      fmt::format(R"({{"todos": [{{"content": "plan {}", "status": "pending"}}]}})",
                                  step));
        reply["text"] = std::string(6000, 'x');
        reply["usage"] = {{"input_tokens", support::to_json_text(request).size() / 4}};
        return step < 16 ? reply : says("done");
    });
    const std::string rules = "first rule " + std::string(5000, 'r') + " last rule";
    write("workspace/AGENTS.md", rules);
    use_manifest(fmt::format(R"({{"version": 1, "extends": "coding", "models": [{}]}})",
                             server.entry("openai", "m", R"(, "context_tokens": 12000)")));
    const program_result ran = belay({"run", "--json", "go"});
    BOOST_TEST_REQUIRE(ran.events("compaction").size() >= 2U, ran.err);
    const std::string last = support::to_json_text(server.body(server.requests().size() - 1));
    BOOST_TEST(contains(last, "[pending] plan 2"));
    BOOST_TEST(lacks(last, "plan 1"));
    BOOST_TEST(contains(last, rules));
    BOOST_TEST(last.find("first rule") == last.rfind("first rule"));
}

BOOST_AUTO_TEST_SUITE_END()
