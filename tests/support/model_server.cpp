#include "tests/support/model_server.hpp"

#include "support/json/json_text.hpp"

namespace belay::test {
namespace {

using support::to_json_text;

/// A reply's parts, each as JSON text.
struct parts {
    struct call {
        std::string id;
        std::string name;
        std::string input;
        std::string quoted_input;
    };

    explicit parts(const json::object& reply)
        : text(to_json_text(json::value(text_field(reply, "text")))),
          input_tokens(field_or(object_field(reply, "usage"), "input_tokens", 10)),
          output_tokens(field_or(object_field(reply, "usage"), "output_tokens", 5)) {
        if (reply.contains("cost_usd"))
            cost = R"(,"cost":)" + to_json_text(reply.at("cost_usd"));
        for (const json::value& item : array_field(reply, "tool_calls")) {
            const json::object& fields = item.as_object();
            const std::string id = field_or(fields, "id", fmt::format("id_{}", calls.size()));
            const std::string input = to_json_text(fields.at("input"));
            calls.push_back({to_json_text(json::value(id)), to_json_text(fields.at("name")), input,
                             to_json_text(json::value(input))});
        }
    }

    std::string text;
    int input_tokens;
    int output_tokens;
    std::string cost;
    std::vector<call> calls;
};

std::string ollama_stream(const parts& reply) {
    std::string body = R"({"done":false,"message":{"content":)" + reply.text + "}}\n";
    for (const parts::call& call : reply.calls)
        body += R"({"done":false,"message":{"tool_calls":[{"id":)" + call.id +
                R"(,"function":{"name":)" + call.name + R"(,"arguments":)" + call.input + "}}]}}\n";
    return body + fmt::format(R"({{"done":true,"done_reason":"stop","prompt_eval_count":{},)"
                              "\"eval_count\":{}}}\n",
                              reply.input_tokens, reply.output_tokens);
}

std::string openai_stream(const parts& reply) {
    std::string body;
    const auto send = [&](const std::string& fields) {
        body += R"(data: {"id":"chatcmpl-1",)" + fields + "}\n\n";
    };
    send(R"("choices":[{"delta":{"content":)" + reply.text + "}}]");
    for (int index = 0; const parts::call& call : reply.calls)
        send(R"("choices":[{"delta":{"tool_calls":[{"index":)" + std::to_string(index++) +
             R"(,"id":)" + call.id + R"(,"function":{"name":)" + call.name + R"(,"arguments":)" +
             call.quoted_input + "}}]}}]");
    send(R"("choices":[{"delta":{},"finish_reason":"stop"}])");
    send(fmt::format(R"("choices":[],"usage":{{"prompt_tokens":{},"completion_tokens":{}{}}})",
                     reply.input_tokens, reply.output_tokens, reply.cost));
    return body + "data: [DONE]\n\n";
}

std::string responses_stream(const parts& reply) {
    std::string body = R"(data: {"type":"response.output_text.delta","delta":)" + reply.text + "}";
    body += "\n\n";
    body += R"(data: {"type":"response.completed","response":{"output":[)";
    body += R"({"type":"message","content":[{"text":)" + reply.text + "}]}";
    for (const parts::call& call : reply.calls)
        body += fmt::format(R"(,{{"type":"function_call","call_id":{},"name":{},"arguments":{}}})",
                            call.id, call.name, call.quoted_input);
    body += fmt::format(R"(],"usage":{{"input_tokens":{},"output_tokens":{}{}}}}}}})",
                        reply.input_tokens, reply.output_tokens, reply.cost);
    return body + "\n\n";
}

std::string anthropic_stream(const parts& reply) {
    std::string body;
    const auto send = [&](std::string_view type, const std::string& fields) {
        body += fmt::format("event: {0}\ndata: {{\"type\":\"{0}\"{1}}}\n\n", type, fields);
    };
    int blocks = 0;
    const auto send_block = [&](const std::string& start, const std::string& delta) {
        const std::string index = R"(,"index":)" + std::to_string(blocks++);
        send("content_block_start", index + R"(,"content_block":)" + start);
        send("content_block_delta", index + R"(,"delta":)" + delta);
        send("content_block_stop", index);
    };
    send("message_start",
         fmt::format(R"(,"message":{{"id":"msg_1","usage":{{"input_tokens":{}}}}})",
                     reply.input_tokens));
    send_block(R"({"type":"text","text":""})",
               R"({"type":"text_delta","text":)" + reply.text + "}");
    for (const parts::call& call : reply.calls)
        send_block(R"({"type":"tool_use","input":{},"id":)" + call.id + R"(,"name":)" + call.name +
                       "}",
                   R"({"type":"input_json_delta","partial_json":)" + call.quoted_input + "}");
    send("message_delta",
         fmt::format(R"(,"delta":{{"stop_reason":"end_turn"}},"usage":{{"output_tokens":{}{}}})",
                     reply.output_tokens, reply.cost));
    send("message_stop", "");
    return body;
}

void play(const json::object& step, const received_request& request, responder& back) {
    if (step.contains("status"))
        back.reply(field_or(step, "status", 0), text_field(step, "body"),
                   text_field(step, "headers"));
    else
        back.reply(200, model_stream(request.target, step), text_field(step, "headers"));
}

} // namespace

std::string model_stream(std::string_view path, const json::object& reply) {
    if (path.ends_with("/api/chat"))
        return ollama_stream(parts(reply));
    if (path.ends_with("/responses"))
        return responses_stream(parts(reply));
    return path.ends_with("/messages") ? anthropic_stream(parts(reply))
                                       : openai_stream(parts(reply));
}

json::object fails(int status, std::string_view body, std::string_view headers) {
    return {{"status", status}, {"body", body}, {"headers", headers}};
}

model_server::model_server(std::vector<json::object> steps)
    : http_server([steps = std::move(steps)](const received_request& request, responder& back) {
          play(steps.at(std::min<std::size_t>(request.index, steps.size() - 1)), request, back);
      }) {}

model_server::model_server(script next_step)
    : http_server(
          [next_step = std::move(next_step)](const received_request& request, responder& back) {
              if (const auto fields = support::parse_json_object(request.body))
                  play(next_step(*fields), request, back);
              else
                  back.reply(400, fields.error().message);
          }) {}

std::string model_server::entry(std::string_view provider, std::string_view model,
                                std::string_view more) const {
    return fmt::format(R"({{"provider":"{}","model":"{}","base_url":"{}{}"{}}})", provider, model,
                       url(), provider == "openai" ? "/v1" : "", more);
}

json::object model_server::body(std::size_t index) const {
    return *support::parse_json_object(requests().at(index).body);
}

} // namespace belay::test
