// Constrained tool calling, and the switch to it.
#include "model/tool_schema.hpp"
#include "rig.hpp"
#include "schema/validator.hpp"

namespace belay::test {
namespace {

const json::object call_as_text = says(R"(<tool_call>{"name": "look", "arguments": {}})");
const json::object announced_call = says("I will look:\n```json\n"
                                         R"({"name": "look", "arguments": {"path": "a"}})"
                                         "\n```\nThe hooks are in hooks.py.");
const json::object look = says(R"({"thought": "Hm.", "tool": "look", "input": {"path": "a"}})");
const json::object done = says(R"({"tool": "answer", "input": {"text": "Done."}})");

/// Null if the request has none.
json::value reply_schema(const json::value& request) {
    json::error_code absent;
    for (const char* pointer : {"/format", "/response_format/json_schema/schema"})
        if (const json::value* schema = request.find_pointer(pointer, absent))
            return *schema;
    return nullptr;
}

bool admits(const json::value& schema, std::string_view text) {
    return schema::validator::compile(schema)->validate(json::parse(text)).empty();
}

/// Answers a native request with prose, a constrained one with `done`, and /props with this text.
http_server::handler named_server(const std::string& name, const std::string& properties) {
    return [name, properties](const received_request& request, responder& back) {
        const std::string header = "Server: " + name + "\r\n";
        if (request.method == "GET")
            return back.reply(properties.empty() ? 404 : 200, properties, header);
        const bool is_native = reply_schema(json::parse(request.body)).is_null();
        back.reply(200, model_stream(request.target, is_native ? says("A guess.") : done), header);
    };
}

std::string properties_with_tool_calls(bool supported) {
    return fmt::format(R"({{"chat_template_caps": {{"supports_tool_calls": {}}}}})", supported);
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(constrained, rig)

BOOST_AUTO_TEST_CASE(a_failed_native_call_switches_to_constrained_also_after_a_resume) {
    for (const char* provider : {"ollama", "openai"}) {
        for (const json::object& failure :
             {call_as_text, announced_call, recording("ollama-no-tools-support").step(),
              fails(500, R"({"error": "error parsing tool call: raw='{'"})")}) {
            const model_server server({failure, look, done});
            rig session;
            session.models = {entry_for(provider, server.url())};
            session.models[0].max_retries = 2;
            BOOST_TEST(session.ask()->text == "Done.");
            session.prompt("Again.");
            BOOST_TEST(session.ask()->text == "Done.");

            BOOST_REQUIRE(session.events("model_tool_calling").size() == 1U);
            BOOST_TEST(session.events("model_retry").empty());
            BOOST_TEST(session.events("text_delta").back().at("text") == "Done.");
            BOOST_TEST(reply_schema(server.body(0)).is_null());
            const json::object last = server.body(3);
            BOOST_TEST((!last.contains("tools") && !reply_schema(last).is_null()));

            json::array messages = last.at("messages").as_array();
            BOOST_TEST(messages.front() == server.body(1).at("messages").at(0));
            messages.erase(messages.begin());
            BOOST_TEST(messages == json::parse(R"([
                {"role": "user", "content": "Find the hooks."},
                {"role": "assistant",
                 "content": "{\"thought\": \"Hm.\", \"tool\": \"look\", \"input\": {\"path\":\"a\"}}"},
                {"role": "user", "content":
                 "Result of look:\nok\n\nIf this result contains the answer, call answer now. If not, make a different call."},
                {"role": "assistant",
                 "content": "{\"tool\": \"answer\", \"input\": {\"text\":\"Done.\"}}"},
                {"role": "user", "content": "Again."}])"));
        }
    }
}

BOOST_AUTO_TEST_CASE(an_answer_that_only_quotes_a_call_takes_one_request) {
    for (const char* text :
         {"I will be brief: look finds nothing.",
          R"(The API will take `{"name": "look", "arguments": {}}` as a call.)",
          "It sends:\n```\n{\"name\": \"look\", \"arguments\": {}}\n```\nLet me know if that "
          "helps.",
          "I will explain:\n```\n{\"name\": \"other\", \"arguments\": {}}\n```\nis a call."}) {
        const model_server server({says(text), done});
        models = {entry_for("openai", server.url())};
        BOOST_TEST(ask()->text == text);
        BOOST_TEST(server.requests().size() == 1U);
    }
}

BOOST_AUTO_TEST_CASE(a_model_that_has_made_a_native_call_may_describe_one) {
    const model_server server({calls("look", "{}"), announced_call, done});
    models = {entry_for("openai", server.url())};
    BOOST_TEST(ask()->text == text_field(announced_call, "text"));
    BOOST_TEST(events("model_tool_calling").empty());
}

BOOST_AUTO_TEST_CASE(llama_cpp_switches_unread_if_its_template_has_no_tool_calls) {
    const http_server server(named_server("llama.cpp", properties_with_tool_calls(false)));
    models = {entry_for("openai", server.url(), "a&b")};
    BOOST_TEST(ask()->text == "Done.");
    BOOST_TEST(server.requests().at(1).target == "/props?model=a%26b");
    BOOST_TEST(has_fields(events("model_tool_calling").at(0), R"({"mode": "constrained"})"));
    BOOST_TEST(events("text_delta").size() == 1U);
}

BOOST_AUTO_TEST_CASE(any_other_server_keeps_its_prose_and_only_llama_cpp_is_asked) {
    const auto requests_to = [this](const char* name, const std::string& properties,
                                    const char* tool_calling = "auto") {
        const http_server server(named_server(name, properties));
        models = {entry_for("openai", server.url())};
        models[0].tool_calling = tool_calling;
        BOOST_TEST(ask()->text == "A guess.");
        return server.requests().size();
    };
    for (const std::string& properties :
         {properties_with_tool_calls(true), std::string("{}"), std::string("<p>"), std::string()})
        BOOST_TEST(requests_to("llama.cpp", properties) == 2U);
    BOOST_TEST(requests_to("other", properties_with_tool_calls(false)) == 1U);
    BOOST_TEST(requests_to("llama.cpp", properties_with_tool_calls(false), "native") == 1U);
}

BOOST_AUTO_TEST_CASE(the_discarded_reply_is_paid_for_and_the_budget_is_checked_after_it) {
    const model_server server({call_as_text, done});
    models = {entry_for("ollama", server.url())};
    over_budget = [this] { return spent().tokens() >= 15; };
    BOOST_TEST(contains(error_of(ask()), "stopped"));
    BOOST_TEST(server.requests().size() == 1U);
}

BOOST_AUTO_TEST_CASE(an_entry_forces_it_on_or_off) {
    const model_server on({done});
    models = {entry_for("openai", on.url())};
    models[0].tool_calling = "constrained";
    BOOST_TEST(ask()->text == "Done.");

    const model_server off({call_as_text});
    models = {entry_for("openai", off.url())};
    models[0].tool_calling = "native";
    BOOST_TEST(contains(ask()->correction, "as text"));
    models = {entry_for("anthropic", off.url())};
    BOOST_TEST(contains(ask()->correction, "as text"));
    BOOST_TEST(events("model_tool_calling").empty());

    models[0].tool_calling = "constrained";
    BOOST_TEST(contains(error_of(ask()), "has no constrained tool calling"));
}

BOOST_AUTO_TEST_CASE(a_server_that_refuses_the_schema_goes_back_to_native_for_good) {
    const model_server server({call_as_text, fails(400, "Invalid schema"), call_as_text});
    models = {entry_for("openai", server.url())};
    BOOST_TEST(contains(ask()->correction, "as text"));
    BOOST_TEST(has_fields(events("model_tool_calling").at(1), R"({"mode": "native"})"));
    BOOST_TEST(server.body(2) == server.body(0));
    BOOST_TEST(server.requests().size() == 3U);
}

BOOST_AUTO_TEST_CASE(no_malformed_call_runs_if_the_server_ignores_the_schema) {
    for (const auto& [text, is_corrected] : std::vector<std::pair<std::string, bool>>{
             {"Plain prose.", false},
             {R"({"tool": "look", "input": {"path": "a")", true},
             {R"({"tool": "look", "arguments": {"path": "a"}})", true},
             {R"(The log says {"tool": "look", "input": {}})", true},
             {R"({"tool": "answer", "input": {"text": "<tool_call>look</tool_call>"}})", true},
             {R"({"tool": "answer", "input": {}})", true}}) {
        const model_server server({says(text)});
        models = {entry_for("openai", server.url())};
        models[0].tool_calling = "constrained";
        const auto reply = ask();
        BOOST_TEST((reply->tool_calls.empty() && reply->correction.empty() != is_corrected), text);
    }
}

BOOST_AUTO_TEST_CASE(an_answer_may_end_with_an_example_of_a_call_that_it_does_not_announce) {
    for (const auto& [lead, is_answer] : {std::pair{"Send this", true}, {"Let me try", false}}) {
        const std::string text =
            fmt::format("{}:\n```\n{}\n```", lead, R"({"name": "look", "arguments": {}})");
        const json::object answer{{"tool", "answer"}, {"input", {{"text", text}}}};
        const model_server server({says(json::serialize(answer))});
        models = {entry_for("openai", server.url())};
        models[0].tool_calling = "constrained";
        BOOST_TEST(ask()->correction.empty() == is_answer, lead);
    }
}

BOOST_AUTO_TEST_CASE(the_prompt_shows_required_fields_and_only_names_the_others) {
    prefix.tools[0].input_schema = json::parse(R"({"required": ["paths"], "properties": {
        "limit": {"type": "integer", "description": "Default 50"},
        "paths": {"type": "array", "items": {"enum": ["a", "b"]}, "description": "Where."}}})");
    const model_server server({done});
    models = {entry_for("ollama", server.url())};
    models[0].tool_calling = "constrained";
    BOOST_REQUIRE(ask());
    BOOST_TEST(contains(server.body(0).at("messages").at(0).at("content").as_string(),
                        "\n- look {\"paths\": [\"a\"|\"b\"]}: Looks.\n  paths: Where.\n"
                        "  Optional: limit (integer)\n- answer {\"text\": string}: "));
    const json::value schema = reply_schema(server.body(0));
    BOOST_TEST(admits(schema,
                      R"({"thought": "", "tool": "look", "input": {"paths": ["a"], "limit": 1}})"));
    BOOST_TEST(!admits(schema, R"({"thought": "", "tool": "look", "input": {"text": "x"}})"));
    BOOST_TEST(!admits(schema, R"({"thought": "", "tool": "other", "input": {"paths": []}})"));
}

BOOST_AUTO_TEST_CASE(a_grammar_gets_only_keywords_that_it_can_compile) {
    const model::tool_offer tool{"t", "", json::parse(R"({
        "$defs": {"n": {"type": "integer", "minimum": 1, "maximum": 9007199254740991}},
        "properties": {"never": false, "n": {"$ref": "#/$defs/n"},
            "tags": {"type": "array", "items": {"const": 1}, "maxItems": 5000},
            "id": {"type": "string", "pattern": "(?=a)\\w", "maxLength": 9999, "format": "path"}},
        "required": ["id"], "oneOf": [{"required": ["n"]}, {"required": ["tags"]}]})")};
    BOOST_TEST(support::to_json_text(model::grammar_schema(tool)) ==
               R"({"type":"object","required":["id"],"additionalProperties":false,"properties":{)"
               R"("id":{"type":"string"},"n":{"type":"integer","minimum":1},)"
               R"("tags":{"type":"array","items":{"enum":[1]}}}})");
}

BOOST_FIXTURE_TEST_CASE(prose_in_place_of_an_output_switches_and_calls_pass_the_gate, site) {
    const model_server server({says("1. I will read the file."), says(R"({"tool": "write_file",
                                        "input": {"file_path": "n", "content": ""}})"),
                               says(R"({"tool": "final_answer", "input": {"n": 1}})")});
    use_manifest(R"({"version": 1, "plugins": [{"use": "files"}], "permissions": {"write": "deny"},
        "limits": {"max_continuations": 0}, "output_schema": {"required": ["n"]}, "models": [)" +
                 server.entry("ollama") + "]}");
    const auto ran = belay({"run", "--json", "go"});
    BOOST_TEST(has_fields(ran.event("result"), R"({"output": {"n": 1}, "steps": 2})"));
    BOOST_TEST(has_fields(ran.event("tool_decision"), R"({"decision": "deny"})"));
    BOOST_TEST(lacks(server.requests().at(2).body, "I will read"));
    BOOST_TEST(!admits(reply_schema(server.body(1)), text_field(done, "text")));
}

BOOST_FIXTURE_TEST_CASE(the_last_step_allows_only_an_answer, site) {
    const std::string_view search = R"({"thought": "", "tool": "glob", "input": {"pattern": "*"}})";
    const model_server server(
        {says("<tool_call>glob</tool_call>"), says(std::string(search)), done});
    use_manifest(R"({"version": 1, "plugins": [{"use": "files"}], "limits": {"max_steps": 2},
        "models": [)" +
                 server.entry("ollama") + "]}");
    BOOST_TEST(has_fields(belay({"run", "--json", "go"}).event("result"), R"({"text": "Done."})"));
    BOOST_TEST(admits(reply_schema(server.body(1)), search));
    BOOST_TEST(!admits(reply_schema(server.body(2)), search));
    BOOST_TEST(admits(reply_schema(server.body(2)),
                      R"({"thought": "", "tool": "answer", "input": {"text": "Done."}})"));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
