// OpenAI's Responses API.
#include "model/providers/factory.hpp"
#include "net/http_client.hpp"
#include "rig.hpp"

namespace belay::test {
namespace {

json::object reasons_and_calls() {
    return sse_reply(
        {R"({"type": "response.reasoning_summary_text.delta", "delta": "Hm."})",
         R"({"type": "response.output_text.delta", "output_index": 2, "delta": "Looking."})",
         R"({"type": "response.completed", "response": {"id": "resp_1", "error": null, "output": [
             {"type": "reasoning", "id": "rs_0", "summary": []},
             {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "SEALED"},
             {"type": "message", "id": "msg_1", "phase": "commentary",
              "content": [{"type": "output_text", "text": "Looking."}]},
             {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "look",
              "arguments": "{\"a\":1}"}],
             "usage": {"input_tokens": 90, "input_tokens_details": {"cached_tokens": 64},
                       "output_tokens": 7}}})"});
}

manifest::model_entry responses_entry(const model_server& server) {
    manifest::model_entry entry = entry_for("openai", server.url());
    entry.api = "responses";
    return entry;
}

const json::object use_responses =
    fails(400, R"({"error": {"message": "To use function tools, use /v1/responses."}})");

} // namespace

BOOST_FIXTURE_TEST_SUITE(responses, rig)

BOOST_AUTO_TEST_CASE(reasoning_is_carried_over_a_resume_and_nothing_is_stored) {
    const model_server server({reasons_and_calls(), says("Done.")});
    models = {responses_entry(server)};
    models[0].options = {{"max_tokens", 99}, {"reasoning_effort", "low"}};
    BOOST_REQUIRE(ask(1));
    BOOST_TEST(has_fields(events("assistant").at(0), R"({"text": "Looking.", "request_id": "resp_1",
        "usage": {"input_tokens": 90, "cached_tokens": 64, "output_tokens": 7}})"));
    BOOST_TEST(events("thinking_delta").at(0).at("text") == "Hm.");
    BOOST_TEST(ask()->text == "Done.");

    BOOST_TEST(server.requests()[1].target == "/v1/responses");
    BOOST_TEST(json::value(server.body(1)) == json::parse(R"({"model": "scripted", "stream": true,
        "store": false, "include": ["reasoning.encrypted_content"], "instructions": "Be brief.",
        "max_output_tokens": 99, "reasoning": {"effort": "low"},
        "tools": [{"type": "function", "name": "look", "description": "Looks.", "strict": false,
                   "parameters": {"type": "object", "properties": {}}}],
        "input": [{"type": "message", "role": "user", "content": "Find the hooks."},
            {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "SEALED"},
            {"type": "message", "role": "assistant", "content": "Looking.", "phase": "commentary"},
            {"type": "function_call", "call_id": "c1", "name": "look", "arguments": "{\"a\":1}"},
            {"type": "function_call_output", "call_id": "c1", "output": "ok"}]})"));

    for (const auto& [api, name] : {std::pair("chat", "scripted"), {"responses", "another"}}) {
        models[0].api = api;
        models[0].model = name;
        prompt("Go on.");
        BOOST_REQUIRE(ask());
        BOOST_TEST(contains(server.requests().back().body, "Looking."));
        BOOST_TEST(lacks(server.requests().back().body, "SEALED"));
    }
}

BOOST_AUTO_TEST_CASE(reasoning_that_cannot_be_decrypted_is_dropped) {
    const model_server server({reasons_and_calls(),
                               fails(400, R"({"error": {"code": "invalid_encrypted_content"}})"),
                               says("Done.")});
    models = {responses_entry(server)};
    BOOST_TEST(ask()->text == "Done.");
    BOOST_TEST(lacks(server.requests().at(2).body, "SEALED"));
}

BOOST_AUTO_TEST_CASE(a_server_that_asks_for_it_is_obeyed_unless_the_entry_chooses) {
    const model_server server({use_responses, calls("look", "{}"), says("Done."), use_responses});
    models = {entry_for("openai", server.url())};
    BOOST_TEST(ask()->text == "Done.");
    models[0].api = "chat";
    BOOST_TEST(contains(error_of(ask()), R"(Set the model's api to "responses")"));

    std::string routes;
    for (const received_request& request : server.requests())
        routes += request.target + " ";
    BOOST_TEST(routes == "/v1/chat/completions /v1/responses /v1/responses /v1/chat/completions ");
}

BOOST_AUTO_TEST_CASE(it_is_the_default_for_openais_own_server_only) {
    // No request is made: only Chat Completions can constrain, so the traits show the choice.
    net::http_client http;
    for (const auto& [url, is_responses] : {std::pair("", true),
                                            {"https://eu.api.openai.com/v1", true},
                                            {"https://api.openai.com.example/v1", false}}) {
        const auto made = model::make_provider({.provider = "openai", .base_url = url}, http);
        BOOST_TEST(((*made)->about().tool_calling == "native") == is_responses, url);
    }
    BOOST_TEST(model::make_provider({.provider = "openai", .tool_calling = "constrained"}, http)
                   .has_value());
}

BOOST_AUTO_TEST_CASE(a_model_that_has_no_reasoning_is_asked_for_it_only_once) {
    const model_server server({fails(400, "Encrypted content is not supported with this model."),
                               calls("look", "{}"), says("Done.")});
    models = {responses_entry(server)};
    BOOST_TEST(error_of(ask()) == "(no error)");
    BOOST_TEST(server.body(0).contains("include"));
    BOOST_TEST((!server.body(1).contains("include") && !server.body(2).contains("include")));
}

BOOST_AUTO_TEST_CASE(a_call_runs_only_from_a_response_that_completed) {
    const std::string_view call = R"({"type": "response.output_item.done", "item":
        {"type": "function_call", "call_id": "c", "name": "look", "arguments": "{}"}})";
    for (const auto& [end, outcome] : std::vector<std::pair<const char*, const char*>>{
             {R"({"type": "response.completed", "response": {"output": []}})", "called"},
             {R"({"type": "response.in_progress"})", "ended before it was complete"},
             {R"({"type": "error", "code": "server_error", "message": "Oops"})", "Oops"},
             {R"({"type": "response.failed", "response": {"error": {"message": "Oops"}}})", "Oops"},
             {R"({"type": "response.incomplete", "response": {}})", "cut short"},
             {R"({"type": "response.incomplete",
                  "response": {"incomplete_details": {"reason": "content_filter"}}})",
              "content filter"},
             {R"({"type": "response.completed", "response": {"output": [
                  {"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}]}})",
              "No."}}) {
        const model_server server({sse_reply({call, end})});
        models = {responses_entry(server)};
        const auto reply = ask(1);
        std::string seen = error_of(reply);
        if (reply)
            seen =
                reply->tool_calls.empty() ? reply->refusal.value_or(reply->correction) : "called";
        BOOST_TEST(contains(seen, outcome));
    }
}

BOOST_AUTO_TEST_CASE(a_reply_need_not_be_streamed) {
    const model_server server({fails(200, R"({"object": "response", "status": "completed",
        "output": [{"type": "message", "content": [{"text": "One."}]},
                   {"type": "message", "content": [{"text": "Two."}]}]})")});
    models = {responses_entry(server)};
    BOOST_TEST(ask()->text == "One.\n\nTwo.");
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
