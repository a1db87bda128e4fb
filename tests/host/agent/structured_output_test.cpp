#include "tests/support/model_server.hpp"
#include "tests/support/probe_site.hpp"

#include <fmt/format.h>

using namespace belay;
using namespace belay::test;

namespace {

constexpr std::string_view schema = R"("output_schema": {
    "type": "object", "required": ["count"], "additionalProperties": false,
    "properties": {"count": {"type": "integer"}, "checked": {"type": "boolean", "readOnly": true}}})";

struct output_site : probe_site {
    output_site() { deploy({}, schema); }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(structured_output, output_site)

BOOST_AUTO_TEST_CASE(final_answer_or_valid_json_text_is_the_output) {
    for (const auto& reply : {calls("final_answer", R"({"count": 2})"), says(R"( {"count": 2} )")})
        BOOST_TEST(has_fields(run({reply}).event("result"),
                              R"({"outcome": "answer", "output": {"count": 2}})"));
    const auto shown =
        belay({"run", replay_option({calls("final_answer", R"({"count": 2})")}), "go"});
    BOOST_TEST(shown.out == "{\n  \"count\": 2\n}\n");
}

BOOST_AUTO_TEST_CASE(an_invalid_answer_is_sent_back_with_its_errors) {
    const auto ran = run({calls("final_answer", R"({"count": "two"})"), says("It is two."),
                          calls("final_answer", R"({"count": 2})")});
    BOOST_TEST(contains(text_field(ran.events("tool_result").at(0), "content"), "integer"));
    BOOST_TEST(contains(text_field(ran.event("context"), "text"), "final_answer"));
    BOOST_TEST(ran.exit_code == 0);
}

BOOST_AUTO_TEST_CASE(a_string_must_have_its_format) {
    deploy({}, R"("output_schema": {"type": "object", "properties": {
        "at": {"anyOf": [{"type": "string", "format": "date-time"}, {"type": "null"}]},
        "days": {"type": "array", "items": {"$ref": "#/$defs/day"}},
        "either": {"anyOf": [{"type": "string", "format": "uuid"}, {"type": "string"}]}},
        "$defs": {"day": {"type": "string", "format": "date"}}})");
    const auto ran = run({calls("final_answer", R"({"at": "yesterday"})"),
                          calls("final_answer", R"({"days": ["2026-02-29"]})"),
                          calls("final_answer", R"({"at": "2026-03-01T10:00:00+02:00",
                                                    "days": ["2024-02-29"], "either": "x"})")});
    BOOST_TEST(contains(text_field(ran.events("tool_result").at(0), "content"),
                        "the format date-time, such as"));
    BOOST_TEST(has_fields(ran.event("result"), R"({"outcome": "answer", "steps": 3})"));
}

BOOST_AUTO_TEST_CASE(repair_is_bounded) {
    BOOST_TEST(has_fields(run(std::vector(9, calls("final_answer", "{}"))).event("result"),
                          R"({"outcome": "limit", "output": null, "steps": 4})"));
}

BOOST_AUTO_TEST_CASE(the_model_may_refuse) {
    const auto ran = run({calls("refuse", R"({"reason": "I only read"})")});
    BOOST_TEST(ran.exit_code == 3);
    BOOST_TEST(
        has_fields(ran.event("result"),
                   R"({"refusal": {"tool": null, "by": "model", "reason": "I only read"}})"));
}

BOOST_AUTO_TEST_CASE(only_hooks_fill_in_read_only_properties_and_the_whole_is_validated_last) {
    const auto claim = calls("final_answer", R"({"count": 2, "checked": true})");
    BOOST_TEST(run({claim}).event("result").at("output") == json::parse(R"({"count": 2})"));

    deploy({hook("filler", "Stop", R"({"answer": {"output": {"count": 2, "checked": false}}})")},
           schema);
    BOOST_TEST(has_fields(run({claim}).event("result"), R"({"output": {"checked": false}})"));

    deploy({hook("filler", "Stop", R"({"answer": {"output": {"count": 2, "checked": 1}}})")},
           schema);
    BOOST_TEST(has_fields(run({claim}).event("result"), R"({"outcome": "error", "output": null})"));
}

BOOST_AUTO_TEST_CASE(x_model_hides_fields_from_the_model_but_they_are_still_validated) {
    const model_server server(
        {calls("final_answer", R"({"b": "x"})"), calls("final_answer", "{}")});
    deploy({hook("filler", "Stop", R"({"answer": {"output": {"a": 1, "b": 2}}})")},
           R"("output_schema": {"type": "object", "required": ["a", "b"], "properties": {
               "a": {"type": "integer", "x-model": "optional"},
               "b": {"type": "integer", "x-model": "hidden"}}}, "models": [)" +
               server.entry("openai") + "]",
           R"("offer": {"look": []})");
    const auto ran = belay({"run", "--json", "go"});
    BOOST_TEST(has_fields(ran.event("result"), R"({"steps": 2, "output": {"a": 1, "b": 2}})"));
    const json::array tools = server.body(0).at("tools").as_array();
    BOOST_REQUIRE(tools.size() == 3);
    BOOST_TEST(
        !tools[0].at_pointer("/function/parameters/properties").as_object().contains("text"));
    BOOST_TEST(
        tools[1].at_pointer("/function/parameters") ==
        json::parse(
            R"({"type": "object", "required": [], "properties": {"a": {"type": "integer"}}})"));
}

BOOST_AUTO_TEST_CASE(a_constrained_model_that_loops_or_runs_out_of_steps_must_answer) {
    for (const auto& [max_steps, expected_steps] : {std::pair(9, 4), {2, 2}}) {
        const model_server server([](const json::object& request) {
            const bool has_choice = request.at("format").at("anyOf").as_array().size() > 1;
            return says(has_choice ? R"({"tool": "look", "input": {"act": "data"}})"
                                   : R"({"tool": "final_answer", "input": {"count": 2}})");
        });
        deploy({}, fmt::format(R"({}, "limits": {{"max_steps": {}}}, "models": [{}])", schema,
                               max_steps,
                               server.entry("ollama", "m", R"(, "tool_calling": "constrained")")));
        const json::object result = belay({"run", "--json", "go"}).event("result");
        BOOST_TEST((result.at("outcome") == "answer" && result.at("steps") == expected_steps),
                   result);
        BOOST_TEST(server.body(0).at("messages").at(0) ==
                   server.body(expected_steps - 1).at("messages").at(0));
    }
}

BOOST_AUTO_TEST_CASE(a_mistake_in_x_model_or_offer_fails_at_start_up) {
    deploy({}, R"("output_schema": {"properties": {"a": {"x-model": "hiden"}}})");
    BOOST_TEST(contains(belay({"check"}).err, R"(expected "optional" or "hidden")"));
    deploy({}, {}, R"("offer": {"lok": [], "look": ["txt"]})");
    const std::string problems = belay({"check"}).err;
    BOOST_TEST(contains(problems, R"(did you mean "look")"));
    BOOST_TEST(contains(problems, R"(look has no input field "txt")"));
}

BOOST_AUTO_TEST_CASE(prose_in_a_chat_is_marked_where_hooks_complete_the_output) {
    auto options = belay_options({"chat", replay_option({says("# Confirmed\nAll is well.")})});
    options.input = "hello";
    const auto ran = program(options).wait();
    const std::string marked = "The model's words, unchecked:\n│ # Confirmed\n│ All is well.\n";
    BOOST_TEST(ran.out == marked);
    BOOST_TEST(contains(ran.err, marked));
}

BOOST_AUTO_TEST_CASE(calls_before_the_answer_run_and_calls_after_it_do_not) {
    const auto ran =
        run({together({calls("look", R"({"text": "a"})"), calls("final_answer", R"({"count": 2})"),
                       calls("look", R"({"text": "b"})")})});
    BOOST_TEST(ran.exit_code == 0);
    BOOST_TEST(ran.events("tool_result").size() == 3);
    BOOST_TEST(trace() == "+a -a ");
}

BOOST_AUTO_TEST_CASE(an_output_that_is_not_an_object_is_wrapped_in_a_value_field) {
    deploy({}, R"("output_schema": {"type": "array", "items": {"type": "integer"}})");
    BOOST_TEST(has_fields(run({calls("final_answer", R"({"value": [1, 2]})")}).event("result"),
                          R"({"output": [1, 2]})"));
}

BOOST_AUTO_TEST_SUITE_END()
