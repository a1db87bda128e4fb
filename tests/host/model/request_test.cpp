// What each server is sent.
#include "model/providers/protocols.hpp"
#include "rig.hpp"

namespace belay::test {
namespace {

using support::to_json_text;

json::object claude_thinks_and_calls() {
    const auto start = [](int index, std::string_view block) {
        return fmt::format(R"({{"type":"content_block_start","index":{},"content_block":{}}})",
                           index, block);
    };
    const auto add = [](int index, std::string_view delta) {
        return fmt::format(R"({{"type":"content_block_delta","index":{},"delta":{}}})", index,
                           delta);
    };
    const std::string opening =
        R"({"type":"message_start","message":{"usage":{"input_tokens":5,)"
        R"("output_tokens":1,"cache_read_input_tokens":100,"cache_creation_input_tokens":20}}})";
    return sse_reply({opening, start(0, R"({"type":"thinking","thinking":""})"),
                      add(0, R"({"type":"thinking_delta","thinking":"Hm."})"),
                      add(0, R"({"type":"signature_delta","signature":"SIGNED"})"),
                      start(1, R"({"type":"tool_use","id":"toolu_1","name":"look","input":{}})"),
                      add(1, R"({"type":"input_json_delta","partial_json":""})"),
                      start(2, R"({"type":"redacted_thinking","data":"SEALED"})"),
                      start(3, R"({"type":"text","text":""})"),
                      add(3, R"({"type":"text_delta","text":"Now."})"),
                      R"({"type":"message_delta","usage":{"input_tokens":null,"output_tokens":7}})",
                      R"({"type":"message_stop"})"});
}

const json::value& message_at(const json::object& request, std::size_t index) {
    return request.at("messages").at(index);
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(requests, rig)

BOOST_AUTO_TEST_CASE(ollama_gets_num_ctx_and_is_told_not_to_truncate) {
    const model_server server({calls("look", R"({"a":1})"), says("Done.")});
    models = {entry_for("ollama", server.url())};
    models[0].options = {{"temperature", 0}, {"think", false}, {"truncate", true}};
    prefix.tools[0].input_schema = json::parse(
        R"({"$defs":{"a":{"const":1}},"properties":{"a":{"$ref":"#/$defs/a"},"b":true}})");
    BOOST_TEST(ask()->text == "Done.");

    const json::object sent = server.body(1);
    BOOST_TEST(server.requests()[1].target == "/api/chat");
    BOOST_TEST(has_fields(sent, R"({"truncate":false,"shift":false,"think":false,
        "options":{"num_ctx":32768,"temperature":0}, "messages":[
        {"role":"system","content":"Be brief."}, {"role":"user","content":"Find the hooks."},
        {"role":"assistant","content":"","tool_calls":[
            {"function":{"arguments":{"a":1},"name":"look"},"id":"id_0"}]},
        {"role":"tool","content":"ok","tool_name":"look","tool_call_id":"id_0"}]})"));
    BOOST_TEST(contains(to_json_text(sent.at("tools")), R"("a":{"enum":[1]},"b":{})"));
}

BOOST_AUTO_TEST_CASE(openai_gets_a_history_that_it_accepts) {
    const model_server server(
        {sse_reply({R"({"choices":[{"finish_reason":"stop","delta":{"tool_calls":[{"id":"",)"
                    R"("function":{"name":"peek<|channel|>","arguments":"{"}}]}}]})"}),
         says("Done.")});
    models = {entry_for("openai", server.url())};
    models[0].api_key = "sk-key\r\n";
    emit(event_type::context, {{"text", "It is \"Friday\"."}});
    BOOST_TEST(ask()->text == "Done.");

    BOOST_TEST(server.requests()[1].headers.at("authorization") == "Bearer sk-key");
    BOOST_TEST(has_fields(server.body(1), R"({"stream_options":{"include_usage":true},"messages":[
        {"role":"system","content":"Be brief."},
        {"role":"user","content":"Find the hooks.\n\nIt is \"Friday\"."},
        {"role":"assistant","content":"","tool_calls":[{"type":"function","id":"call_1",
            "function":{"name":"peek__channel__","arguments":"{}"}}]},
        {"role":"tool","content":"ok","tool_call_id":"call_1"}]})"));
}

BOOST_AUTO_TEST_CASE(anthropic_gets_results_in_one_message_and_cache_breakpoints) {
    const model_server server(
        {together({calls("look", "{}"), calls("look", "{}")}), says("Done.")});
    models = {entry_for("anthropic", server.url())};
    BOOST_REQUIRE(ask(1));
    emit(event_type::context, {{"text", "Hurry."}});
    BOOST_TEST(ask()->text == "Done.");

    BOOST_TEST(server.requests()[1].target == "/v1/messages");
    BOOST_TEST(has_fields(server.body(1), R"({"max_tokens":16384,
        "system":[{"type":"text","text":"Be brief.","cache_control":{"type":"ephemeral"}}],
        "messages":[
        {"role":"user","content":[
            {"type":"text","text":"Find the hooks.","cache_control":{"type":"ephemeral"}}]},
        {"role":"assistant","content":[{"type":"tool_use","id":"id_0","name":"look","input":{}},
                                       {"type":"tool_use","id":"id_1","name":"look","input":{}}]},
        {"role":"user","content":[{"type":"tool_result","tool_use_id":"id_0","content":"ok"},
            {"type":"tool_result","tool_use_id":"id_1","content":"ok"},
            {"type":"text","text":"Hurry.","cache_control":{"type":"ephemeral"}}]}]})"));
}

BOOST_AUTO_TEST_CASE(each_step_extends_the_last_on_one_connection) {
    for (const char* provider : {"ollama", "openai"}) {
        const model_server server({calls("look", "{}"), calls("look", "{}"), says("Done.")});
        rig session;
        session.models = {entry_for(provider, server.url())};
        BOOST_REQUIRE(session.ask());
        const auto sent = server.requests();
        BOOST_TEST(sent[2].body.starts_with(sent[1].body.substr(0, sent[1].body.size() - 2)));
        BOOST_TEST(sent[2].connection == 0);
        BOOST_TEST(contains(sent[2].body, R"("tool_call_id":"call_2")")); // id_0 came twice.
    }
}

BOOST_AUTO_TEST_CASE(claudes_reasoning_survives_a_resume_and_is_sent_to_no_other_model) {
    const model_server server({claude_thinks_and_calls(), says("Done.")});
    models = {entry_for("anthropic", server.url())};
    BOOST_REQUIRE(ask(1));
    BOOST_TEST(
        has_fields(events("assistant")[0],
                   R"({"usage":{"input_tokens":125,"cached_tokens":100,"output_tokens":7}})"));
    BOOST_TEST(has_fields(events("thinking_delta").at(0), R"({"text":"Hm."})"));

    BOOST_REQUIRE(ask());
    BOOST_TEST(has_fields(message_at(server.body(1), 1).as_object(), R"({"content":[
        {"type":"thinking","thinking":"Hm.","signature":"SIGNED"},
        {"type":"tool_use","id":"toolu_1","name":"look","input":{}},
        {"type":"redacted_thinking","data":"SEALED"}, {"type":"text","text":"Now."}]})"));

    for (const char* provider : providers) {
        models = {entry_for(provider, server.url(), "another")};
        prompt("Go on.");
        BOOST_REQUIRE(ask());
        const std::string sent = server.requests().back().body;
        BOOST_TEST(contains(sent, "toolu_1"));
        for (const char* reasoning : {"Hm.", "SIGNED", "SEALED"})
            BOOST_TEST(lacks(sent, reasoning));
    }
}

BOOST_AUTO_TEST_CASE(a_stored_reply_whose_blocks_are_unusable_goes_back_as_its_text) {
    for (const char* blocks : {"[{}]", "[7]", R"([{"type":"text"}])", R"([{"type":"tool_use"}])"}) {
        const model_server server({says("Done.")});
        models = {entry_for("anthropic", server.url())};
        emit(event_type::assistant, {{"text", "Said."},
                                     {"provider", "anthropic"},
                                     {"model", "scripted"},
                                     {"opaque", json::object{{"blocks", json::parse(blocks)}}}});
        prompt("Go on.");
        BOOST_REQUIRE(ask());
        const json::array messages = server.body(0).at("messages").as_array();
        BOOST_TEST(messages.rbegin()[1].at_pointer("/content").as_array().back() ==
                       json::parse(R"({"type":"text","text":"Said."})"),
                   blocks);
    }
}

BOOST_AUTO_TEST_CASE(reasoning_whose_signature_is_refused_is_dropped) {
    const model_server server({claude_thinks_and_calls(),
                               fails(400, "Invalid `signature` in `thinking` block"),
                               says("Done.")});
    models = {entry_for("anthropic", server.url())};
    BOOST_TEST(ask()->text == "Done.");
    BOOST_TEST(has_fields(events("compaction").at(0), R"({"strategy":"reasoning"})"));
    BOOST_TEST(lacks(server.requests().at(2).body, "SIGNED"));
}

BOOST_AUTO_TEST_CASE(signatures_on_the_openai_route_go_back_as_they_came) {
    const auto delta = [](std::string_view fields) {
        return fmt::format(R"({{"choices":[{{"delta":{{{}}}}}]}})", fields);
    };
    const model_server server(
        {sse_reply(
             {delta(
                  R"("reasoning_content":"H","thinking_blocks":[{"type":"thinking","thinking":"H"}])"),
              delta(R"("reasoning_content":"m","reasoning_details":[{"data":"D"}])"),
              delta(R"("thinking_blocks":[{"type":"thinking","thinking":"m","signature":"S"}])"),
              delta(R"("tool_calls":[{"id":"c__thought__a+b=","function":{"name":"look"}}])"),
              delta(R"("tool_calls":[{"extra_content":{"google":{"thought_signature":"G"}}}])"),
              R"({"choices":[{"finish_reason":"stop"}]})"}),
         says("Done.")});
    models = {entry_for("openai", server.url())};
    BOOST_REQUIRE(ask());
    BOOST_TEST(has_fields(message_at(server.body(1), 2).as_object(), R"({"reasoning_content":"Hm",
        "reasoning_details":[{"data":"D"}],
        "thinking_blocks":[{"type":"thinking","thinking":"Hm","signature":"S"}],
        "tool_calls":[{"type":"function","id":"c__thought__a+b=",
                       "function":{"name":"look","arguments":"{}"},
                       "extra_content":{"google":{"thought_signature":"G"}}}]})"));

    models = {entry_for("anthropic", server.url())};
    prompt("Go on.");
    BOOST_REQUIRE(ask());
    const json::object sent = server.body(2);
    BOOST_TEST(lacks(to_json_text(sent), "thought"));
    BOOST_TEST(message_at(sent, 1).at_pointer("/content/0/id") ==
               message_at(sent, 2).at_pointer("/content/0/tool_use_id"));
}

BOOST_AUTO_TEST_CASE(gemini_gets_a_stand_in_signature_for_another_models_call) {
    const model_server first({calls("look", "{}"), fails(500, "died")});
    const model_server gemini({says("Done.")});
    models = {entry_for("openai", first.url()), entry_for("openai", gemini.url(), "gemini-3-pro")};
    BOOST_REQUIRE(ask());
    BOOST_TEST(lacks(first.requests().at(1).body, "thought_signature"));
    BOOST_TEST(message_at(gemini.body(0), 2)
                   .at_pointer("/tool_calls/0/extra_content/google/thought_signature") ==
               "skip_thought_signature_validator");
}

BOOST_AUTO_TEST_CASE(litellm_is_asked_for_the_cost_of_a_stream) {
    for (const char* provider : {"openai", "anthropic"}) {
        const model_server server({says("Done.")});
        models = {entry_for(provider, server.url())};
        BOOST_REQUIRE(ask());
        BOOST_TEST(server.requests().at(0).headers.at(
                       "x-litellm-include-cost-in-streaming-usage") == "true");
    }
}

BOOST_AUTO_TEST_CASE(figures_with_huge_exponents_leave_the_spend_a_number) {
    const model_server server({sse_reply({R"({"choices":[{"delta":{"content":"Done."},)"
                                          R"("finish_reason":"stop"}],"usage":{"cost":1e999,)"
                                          R"("prompt_tokens":7,"completion_tokens":0e999}})"})});
    models = {entry_for("openai", server.url())};
    BOOST_REQUIRE(ask());
    BOOST_TEST(
        has_fields(events("assistant").at(0), R"({"usage":{"input_tokens":7,"output_tokens":0}})"));
    BOOST_TEST(spent().cost_usd().value() == 1e12);
}

BOOST_AUTO_TEST_CASE(ollama_keeps_calls_beside_thinking) {
    const model_server server(
        {fails(200, R"({"done":true,"message":{"content":"","thinking":"Hm.",)"
                    R"("tool_calls":[{"function":{"name":"look"}}]}})"),
         says("Done.")});
    models = {entry_for("ollama", server.url())};
    BOOST_TEST(ask()->text == "Done.");
    BOOST_TEST(message_at(server.body(1), 2).at("thinking") == "Hm.");
}

BOOST_AUTO_TEST_CASE(urls_may_omit_the_scheme_port_or_path) {
    BOOST_TEST(model::ollama_url("") == "http://127.0.0.1:11434");
    BOOST_TEST(model::ollama_url("0.0.0.0") == "http://127.0.0.1:11434");
    BOOST_TEST(model::ollama_url(":9") == "http://127.0.0.1:9");
    BOOST_TEST(model::ollama_url("box/llm") == "http://box:11434/llm");
    BOOST_TEST(model::ollama_url("::1") == "http://[::1]:11434");
    BOOST_TEST(model::ollama_url("https://box") == "https://box");
    for (const char* base : {"http://v1", "http://v1/", "http://v1/v1/", "http://v1/v1/messages"})
        BOOST_TEST(model::join_url(base, "/v1/messages") == "http://v1/v1/messages");
    BOOST_TEST(model::join_url("http://a/b?v=1", "/chat") == "http://a/b/chat?v=1");
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
