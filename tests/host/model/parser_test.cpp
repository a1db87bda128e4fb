// From a reply's bytes to what the loop acts on, with no socket.
#include "model/providers/protocols.hpp"
#include "rig.hpp"

#include <random>

namespace belay::test {
namespace {

using model::anthropic_protocol;
using model::ollama_protocol;
using model::openai_protocol;
using model::protocol;

/// The `assistant` event that these pieces make, or `fault`.
json::object outcome(const protocol& format, const std::vector<std::string_view>& pieces) {
    std::string streamed;
    const auto parser = format.parser();
    parser->listen({.on_text = [&](std::string_view text) { streamed += text; }});
    for (const std::string_view piece : pieces)
        parser->feed(piece);
    auto sent = parser->finish();
    if (!sent)
        return {{"fault", sent.error().message},
                {"retried", model::retry_delay(sent.error(), 1, 0).has_value()}};

    const model::request_prefix prefix{"", {{"f", "", nullptr}}};
    sent->correction = model::correction_for(*sent, prefix, 50);
    model::finished_reply finished = finish_reply(std::move(*sent), model::conversation(prefix));
    if (streamed != finished.parsed.text)
        throw std::logic_error("the streamed text is not the reply's");
    support::merge_patch(finished.content, finished.charge);
    return finished.content;
}

/// The same for a whole body, after checking that no split changes it.
json::object parse(const protocol& format, std::string_view body) {
    const json::object whole = outcome(format, {body});
    std::vector<std::string_view> bytes;
    bool same = true;
    for (std::size_t at = 0; at < body.size(); ++at) {
        same = same && outcome(format, {body.substr(0, at), body.substr(at)}) == whole;
        bytes.push_back(body.substr(at, 1));
    }
    BOOST_TEST((same && outcome(format, bytes) == whole), "a split changes the result: " << body);
    return whole;
}

std::string delta(const std::string& fields) {
    return R"({"choices":[{"index":0,"delta":{)" + fields + "}}]}";
}

std::string finish(const std::string& reason) {
    return R"({"choices":[{"delta":{},"finish_reason":")" + reason + R"("}]})";
}

/// A fragment of a call. `identity` is its `id` and `index` fields, each before a comma.
std::string piece(const std::string& identity, const json::value& name, const json::value& input) {
    return fmt::format(R"({{{}"function":{{"name":{},"arguments":{}}}}})", identity,
                       support::to_json_text(name), support::to_json_text(input));
}

json::object parse_calls(const std::vector<std::string>& fragments) {
    std::vector<std::string> chunks;
    chunks.reserve(fragments.size() + 1);
    for (const std::string& fragment : fragments)
        chunks.push_back(delta(R"("tool_calls":[)" + fragment + "]"));
    chunks.push_back(finish("stop"));
    return parse(openai_protocol(), sse_body({chunks.begin(), chunks.end()}));
}

/// "ID NAME INPUT; ...", with "!" after a call that must not run.
std::string calls_in(const json::object& reply) {
    std::string text;
    for (const json::value& item : array_field(reply, "tool_calls")) {
        const json::object& call = item.as_object();
        text += fmt::format("{}{} {} {}{}", text.empty() ? "" : "; ", text_field(call, "id"),
                            text_field(call, "name"), support::to_json_text(call.at("input")),
                            call.contains("defect") ? "!" : "");
    }
    return text;
}

std::string joined(const std::vector<std::string>& arguments) {
    std::vector<std::string> fragments{piece(R"("index":0,"id":"c",)", "f", "")};
    for (const std::string& part : arguments)
        fragments.push_back(piece(R"("index":0,)", nullptr, json::value(part)));
    return calls_in(parse_calls(fragments));
}

json::object parse_text(std::string_view text) {
    return outcome(openai_protocol(), {model_stream("/v1/chat/completions", says(text))});
}

} // namespace

BOOST_AUTO_TEST_SUITE(parsers)

BOOST_AUTO_TEST_CASE(tell_whole_calls_apart_with_neither_index_nor_id) {
    const std::string first = piece(R"("id":"",)", "f", R"({"a":1})");
    const std::string second = piece(R"("id":"",)", "f", R"({"a":2})");
    BOOST_TEST(calls_in(parse_calls({first, second})) == R"(call_1 f {"a":1}; call_2 f {"a":2})");
    BOOST_TEST(calls_in(parse_calls({first, first})) == R"(call_1 f {"a":1})");
}

BOOST_AUTO_TEST_CASE(read_real_servers) {
    for (const char* name : {"ollama-toolcall-stream", "ollama-toolcall"}) {
        const json::object reply = parse(ollama_protocol(), recording(name).body);
        BOOST_TEST(contains(calls_in(reply), R"(get_pod {"name":"web"})"));
        BOOST_TEST(has_fields(reply, R"({"usage":{"input_tokens":103,"output_tokens":6}})"));
    }
    for (const char* name : {"ollama-v1-toolcall-stream", "litellm-via-ollama-tools-stream",
                             "llama-server-toolcall-stream"}) {
        const json::object reply = parse(openai_protocol(), recording(name).body);
        BOOST_TEST(calls_in(reply).ends_with(R"( get_pod {"name":"web"})"));
        BOOST_TEST(has_fields(reply, R"({"usage":{"output_tokens":6}})"));
    }
    BOOST_TEST(calls_in(parse(openai_protocol(), recording("litellm-stream-tools").body)) ==
               R"(call_0 get_pod {"name":"web0"}; call_1 get_pod {"name":"web1"})");
    BOOST_TEST(has_fields(parse(ollama_protocol(), recording("ollama-after-tool-stream").body),
                          R"({"text":"The pod is crashing.","tool_calls":[]})"));
}

BOOST_AUTO_TEST_CASE(tell_calls_apart_by_index_or_id) {
    const std::string two = R"(a f {"n":1}; b f {"n":2})";
    const auto both = [](const std::string& first, const std::string& second) {
        return calls_in(
            parse_calls({piece(first, "f", R"({"n":1})"), piece(second, "f", R"({"n":2})")}));
    };
    BOOST_TEST(both(R"("id":"a",)", R"("id":"b",)") == two);
    BOOST_TEST(both(R"("index":0,"id":"a",)", R"("index":0,"id":"b",)") == two);
    BOOST_TEST(both(R"("index":1,"id":"a",)", R"("index":4000000000,"id":"b",)") == two);
    BOOST_TEST(both(R"("index":0,"id":"",)", R"("index":1,"id":"",)") ==
               R"(call_1 f {"n":1}; call_2 f {"n":2})");
    BOOST_TEST(both(R"("index":0,"id":"a",)", R"("index":1,"id":"a",)") ==
               R"(a f {"n":1}; call_2 f {"n":2})");
    BOOST_TEST(calls_in(parse_calls({piece("", "f", "{}") + "," + piece("", "f", "{}")})) ==
               "call_1 f {}; call_2 f {}");
    BOOST_TEST(calls_in(parse_calls({piece(R"("index":0,"id":"a",)", "f", R"({"n")"),
                                     piece(R"("index":1,"id":"b",)", "f", R"({"n")"),
                                     piece(R"("index":0,)", nullptr, ":1}"),
                                     piece(R"("index":1,)", nullptr, ":2}")})) == two);
}

BOOST_AUTO_TEST_CASE(continue_a_call_through_blank_or_repeated_names) {
    const std::string start = piece(R"("index":0,"id":"c",)", "f", R"({"n")");
    for (const std::string& rest :
         {piece("", nullptr, ":1}"), piece(R"("index":7,)", nullptr, ":1}"),
          piece(R"("index":0,"id":"",)", "", ":1}"), piece(R"("index":0,"id":null,)", "f", ":1}"),
          piece(R"("id":"c",)", "f", ":1}"), piece(R"("index":0,"id":"fresh",)", nullptr, ":1}")})
        BOOST_TEST(calls_in(parse_calls({start, rest})) == R"(c f {"n":1})");
}

BOOST_AUTO_TEST_CASE(read_arguments_once_and_never_repair_them) {
    BOOST_TEST(joined({}) == "c f {}");
    BOOST_TEST(joined({"{}", R"({"a":1})"}) == R"(c f {"a":1})");
    BOOST_TEST(joined({R"({"a")", ":1}", R"( {"a": 1})"}) == R"(c f {"a":1})");
    BOOST_TEST(joined({R"("{\"a\": 1}")"}) == R"(c f {"a":1})");
    BOOST_TEST(joined({R"({"cmd":"x )", "{}", R"( y"})"}) == R"(c f {"cmd":"x {} y"})");
    for (const char* broken : {R"({"a":1}{"a":2})", R"({"a":"xy)", "{", "[1]", R"({"a":1} and)"})
        BOOST_TEST(joined({broken}) == "c f {}!");
    BOOST_TEST(calls_in(parse_calls({piece(R"("id":"c",)", "f", json::parse(R"({"a":1})"))})) ==
               R"(c f {"a":1})");
    BOOST_TEST(contains(support::to_json_text(parse_calls({piece("", "f", "{oops")})), "{oops"));
}

BOOST_AUTO_TEST_CASE(run_nothing_from_a_reply_that_was_cut) {
    const std::string whole = piece(R"("id":"a",)", "f", "{}");
    BOOST_TEST(calls_in(parse_calls({whole, piece(R"("id":"b",)", "f", R"({"na)")})) ==
               "a f {}!; b f {}!");

    const std::string call = delta(R"("tool_calls":[)" + whole + "]");
    const std::string at_limit = R"({"usage":{"prompt_tokens":9,"completion_tokens":50}})";
    for (const json::object& reply :
         {parse(openai_protocol(), sse_body({call, finish("length")})),
          parse(openai_protocol(), sse_body({call, finish("tool_calls"), at_limit})),
          parse(openai_protocol(), recording("llama-server-cut-toolcall").body),
          parse(ollama_protocol(), recording("ollama-cut-toolcall").body)}) {
        BOOST_TEST(calls_in(reply).empty());
        BOOST_TEST(contains(text_field(reply, "correction"), "cut short"));
    }
    const json::object filtered =
        parse(openai_protocol(), sse_body({call, finish("content_filter")}));
    BOOST_TEST((calls_in(filtered).empty() && filtered.contains("refusal")));
}

BOOST_AUTO_TEST_CASE(send_back_an_empty_reply_and_a_call_in_prose) {
    BOOST_TEST(contains(
        text_field(parse(openai_protocol(), sse_body({finish("tool_calls")})), "correction"),
        "empty"));
    for (const char* text : {"<function=f><parameter=p>1</parameter></function>",
                             R"({"name": "f", "arguments": {"p": 1}})",
                             "I will look.\n```json\n{\"name\":\"f\",\"parameters\":{}}\n```"})
        BOOST_TEST(contains(text_field(parse_text(text), "correction"), "as text"));
    for (const char* text : {"Qwen wraps a call in `<tool_call>` tags.", R"({"name": "f"})",
                             R"({"name": "ls", "arguments": ["-l"]})"})
        BOOST_TEST(!parse_text(text).contains("correction"));
}

BOOST_AUTO_TEST_CASE(run_no_call_of_a_reply_that_anthropic_says_to_discard) {
    const json::object reply = outcome(anthropic_protocol(), {R"({"type": "message", "content": [
        {"type": "tool_use", "id": "a", "name": "f"}], "stop_reason": "schema_enforcement_failed"})"});
    BOOST_TEST(calls_in(reply).empty());
    BOOST_TEST(contains(text_field(reply, "correction"), "discarded"));
}

BOOST_AUTO_TEST_CASE(count_thinking_that_is_only_in_the_total_as_output) {
    const std::string usage =
        R"({"usage":{"prompt_tokens":9,"completion_tokens":3,"total_tokens":40}})";
    BOOST_TEST(has_fields(parse(openai_protocol(), sse_body({finish("stop"), usage})),
                          R"({"usage":{"input_tokens":9,"output_tokens":31}})"));
}

BOOST_AUTO_TEST_CASE(take_any_framing_of_events) {
    const std::string first = delta(R"("content":"那")");
    const std::string second = delta(R"("content":"😀")");
    for (const char* end : {"\n", "\r\n", "\r"}) {
        const std::string body = fmt::format(
            "\xEF\xBB\xBF"
            "data:{1}{0}{0}: WORKING{0}{0}event: x{0}{0}data: {{\"choices\":{0}data: []}}{0}{0}"
            "id: 1{0}data: {2}{0}{0}data: {3}",
            end, first, second, finish("eos"));
        BOOST_TEST(has_fields(parse(openai_protocol(), body), R"({"text":"那😀"})"));
    }
}

BOOST_AUTO_TEST_CASE(fail_on_an_error_inside_a_reply) {
    const std::string call = sse_body({delta(R"("tool_calls":[)" + piece("", "f", "{}") + "]")});
    const auto after_call = [&](const std::string& chunk) {
        return parse(openai_protocol(), call + sse_body({chunk, finish("stop"), "[DONE]"}));
    };
    for (const std::string& chunk :
         {std::string(R"({"error":{"code":"server_error"}})"), std::string("{not json"),
          std::string("[DONE]"), finish("error")})
        BOOST_TEST(has_fields(after_call(chunk), R"({"retried":true})"));
    BOOST_TEST(has_fields(after_call(R"({"error":{"code":402}})"), R"({"retried":false})"));
    BOOST_TEST(has_fields(parse(anthropic_protocol(), "event: error\ndata: overloaded\n\n"),
                          R"({"retried":true})"));
    BOOST_TEST(has_fields(parse(ollama_protocol(), R"({"error parsing tool call":"raw"})"),
                          R"({"retried":true})"));
    BOOST_TEST(contains(text_field(parse(ollama_protocol(), "<html>\n"), "fault"), "web page"));
}

BOOST_AUTO_TEST_CASE(give_all_of_a_reply_or_a_fault_wherever_it_ends) {
    const json::object reply = together({calls("f", R"({"a":"é"})"), calls("f", "{}")});
    for (const auto& [format, path] : {std::pair{&ollama_protocol(), "/api/chat"},
                                       std::pair{&openai_protocol(), "/v1/chat/completions"},
                                       std::pair{&anthropic_protocol(), "/v1/messages"}}) {
        const std::string body = model_stream(path, reply);
        const std::string expected = R"(id_0 f {"a":"é"}; id_1 f {})";
        BOOST_TEST(calls_in(parse(*format, body)) == expected);
        for (std::size_t length = 0; length < body.size(); ++length) {
            const json::object cut = outcome(*format, {std::string_view(body).substr(0, length)});
            const bool finished = body.find(R"("stop")") < length || length + 3 > body.size();
            BOOST_TEST((cut.contains("fault") ? cut.at("retried") == true
                                              : finished && calls_in(cut) == expected),
                       path << " cut at " << length);
        }

        std::mt19937 random(1);
        for (int round = 0; round < 1000; ++round) {
            std::string damaged = body;
            damaged[random() % body.size()] = "\"{}[]0,:\n\xFF"[random() % 10];
            BOOST_CHECK_NO_THROW(outcome(*format, {damaged}));
        }
    }
}

BOOST_AUTO_TEST_CASE(refuse_a_reply_past_the_limits) {
    const std::string endless(model::max_reply_bytes + 1, 'x');
    BOOST_TEST(contains(text_field(outcome(ollama_protocol(), {endless}), "fault"), "64 MiB"));
    const std::vector many(model::max_reply_calls + 1, calls("f", "{}"));
    BOOST_TEST(contains(
        text_field(outcome(openai_protocol(), {model_stream("", together(many))}), "fault"),
        "more than 1024"));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
