// Calls as models really send them, through the built program.
#include "tests/support/model_server.hpp"
#include "tests/support/site.hpp"

using namespace belay;
using namespace belay::test;

BOOST_FIXTURE_TEST_SUITE(imperfect_calls, site)

BOOST_AUTO_TEST_CASE(the_gate_judges_and_records_the_corrected_call) {
    write("workspace/a.txt", "one\ntwo\n");
    use_manifest(R"({"version": 1, "plugins": [{"use": "files"}]})");
    const auto ran = run(
        {calls("functions.read_file", R"({"file_path": "a.txt", "offset": "2", "limit": null})"),
         says("done")});
    BOOST_TEST(
        has_fields(ran.event("tool_decision"), R"({"tool": "read_file", "input": {"offset": 2}})"));
    BOOST_TEST(contains(ran.content(), "two"));
}

BOOST_AUTO_TEST_CASE(a_name_loses_only_what_a_template_left_on_it) {
    use_manifest(R"({"version": 1, "plugins": [{"use": "files"}]})");
    const auto result_of = [this](const char* name) {
        return run({calls(name, R"({"pattern": "*"})"), says("done")}).content();
    };
    for (const char* name : {"functions.glob:0", "glob<|channel|>commentary", " glob\n"})
        BOOST_TEST(result_of(name) == result_of("glob"), name);
    for (const char* name : {"other.glob", "glob:all", "glob2"})
        BOOST_TEST(contains(result_of(name), "Unknown tool"), name);
}

BOOST_AUTO_TEST_CASE(a_final_answer_is_not_corrected) {
    use_manifest(R"({"version": 1, "output_schema": {"properties": {"n": {"type": "integer"}}}})");
    const auto ran =
        run({calls("final_answer", R"({"n": "1"})"), calls("final_answer", R"({"n": 2})")});
    BOOST_TEST(has_fields(ran.event("result"), R"({"output": {"n": 2}})"));
}

BOOST_AUTO_TEST_CASE(only_malformed_replies_in_a_row_add_up_to_the_limit) {
    const auto outcome_of = [this](const std::vector<json::object>& replies) {
        const model_server server(replies);
        use_manifest(R"({"version": 1, "plugins": [{"use": "files"}],
            "limits": {"max_continuations": 1}, "models": [)" +
                     server.entry("openai", "m", R"(,"tool_calling": "native")") + "]}");
        return belay({"run", "--json", "go"}).event("result").at("outcome");
    };
    const json::object malformed = says("<function=glob></function>");
    const json::object call = calls("glob", R"({"pattern": "*"})");
    BOOST_TEST(outcome_of({malformed, call, malformed, call, malformed, says("done")}) == "answer");
    BOOST_TEST(outcome_of({call, malformed, malformed, says("done")}) == "limit");
}

BOOST_AUTO_TEST_SUITE_END()
