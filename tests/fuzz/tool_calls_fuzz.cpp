// The input is {"schema": SCHEMA, "data": [REPLY, ...]}: a tool's input schema, and what a model
// replies under constrained tool calling. A reply that is not a string is sent as its JSON.
#include "model/providers/protocols.hpp"
#include "model/schema_dialect.hpp"
#include "schema/validator.hpp"
#include "support/json/json_text.hpp"
#include "tests/fuzz/fuzzing.hpp"
#include "tests/fuzz/next_request.hpp"

namespace belay::fuzz {
namespace {

void check_dialects(const model::tool_offer& tool) {
    using enum model::schema_dialect;
    for (const model::schema_dialect dialect : {openai, anthropic, gemini, ollama}) {
        const json::object sent = in_dialect(tool, dialect).input_schema.as_object();
        const std::string text = support::to_json_text(sent);
        require(text_field(sent, "type") == "object", "a provider is offered an object", text);
        for (const char* keyword : {"oneOf", "anyOf", "allOf", "enum", "not"})
            require(!sent.contains(keyword), "there is no union at a schema's top", text);
    }
}

void check_reply(const model::request_prefix& prefix, const model::constrained_calling& calling,
                 std::string text) {
    model::conversation history(prefix);
    history.apply({{"type", "prompt"}, {"text", "go"}});
    model::draft sent{.text = std::move(text)};
    calling.decode(sent);
    require(sent.calls.size() <= 1, "a reply is at most one call");
    sent.correction = model::correction_for(sent, prefix, 0);
    auto finished = finish_reply(std::move(sent), history);
    finished.content["type"] = "assistant";
    history.apply(finished.content);
    check_next_request(model::ollama_protocol(), history, &calling);
    check_next_request(model::openai_protocol(), history, &calling);

    const model::message& stored = history.messages().back();
    if (stored.calls.empty())
        return;
    model::draft again{.text = calling.as_text(stored).text};
    calling.decode(again);
    require(again.calls.size() == 1 && again.calls.front().name == stored.calls.front().name,
            "the history shows a call in a form that makes the same call", again.text);
}

} // namespace

void check(std::string_view input) {
    const auto given = support::parse_json_object(input);
    if (!given || !schema::validator::compile(object_field(*given, "schema")))
        return;
    const model::request_prefix prefix{"", {{"look", "", object_field(*given, "schema")}}};
    check_dialects(prefix.tools.front());

    for (const bool call_required : {false, true}) {
        const model::constrained_calling calling(prefix, call_required);
        require(!calling.prefix().reply_schema.empty(), "a server is given a reply schema");
        for (const json::value& reply : array_field(*given, "data"))
            check_reply(prefix, calling,
                        reply.is_string() ? std::string(reply.get_string())
                                          : support::to_json_text(reply));
    }
}

} // namespace belay::fuzz
