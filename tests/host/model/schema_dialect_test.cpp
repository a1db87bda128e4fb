#include "model/schema_dialect.hpp"
#include "rig.hpp"
#include "schema/validator.hpp"

namespace belay::test {
namespace {

using model::schema_dialect;

model::tool_offer offered(schema_dialect dialect, std::string_view schema) {
    return in_dialect({"t", "Does.", json::parse(schema)}, dialect);
}

/// What a property with this schema becomes.
json::value property(schema_dialect dialect, std::string_view schema) {
    return offered(dialect, fmt::format(R"({{"properties": {{"p": {}}}}})", schema))
        .input_schema.at_pointer("/properties/p");
}

} // namespace

BOOST_AUTO_TEST_SUITE(schema_dialects)

BOOST_AUTO_TEST_CASE(a_union_at_the_top_is_merged_and_described) {
    for (const auto dialect : {schema_dialect::openai, schema_dialect::anthropic,
                               schema_dialect::gemini, schema_dialect::ollama}) {
        const model::tool_offer tool = offered(dialect, R"({"not": {"required": ["x"]},
            "allOf": [{"properties": {"n": {"type": "integer"}}, "required": ["n"]}], "oneOf": [
                {"properties": {"is": {"const": "a"}, "id": {}}, "required": ["is", "id"]},
                {"properties": {"is": {"const": "b"}, "url": {}}, "required": ["is", "url"]}]})");
        for (const char* keyword : {"oneOf", "anyOf", "allOf", "not"})
            BOOST_TEST(!tool.input_schema.as_object().contains(keyword));
        BOOST_TEST(tool.input_schema.at("required") == json::parse(R"(["n", "is"])"));
        const auto shown = *schema::validator::compile(tool.input_schema);
        BOOST_TEST(shown.validate(json::parse(R"({"n": 1, "is": "b", "url": "u"})")).empty());
        BOOST_TEST(!shown.validate(json::parse(R"({"n": 1, "is": "c"})")).empty());
        BOOST_TEST(contains(tool.description + std::string(text_field(tool.input_schema.as_object(),
                                                                      "description")),
                            R"([["is","id"],["is","url"]])"));
    }
}

BOOST_AUTO_TEST_CASE(what_a_dialect_lacks_is_rewritten_or_described) {
    using enum schema_dialect;
    for (const auto& [dialect, given, shown] :
         std::vector<std::tuple<schema_dialect, const char*, const char*>>{
             {openai, R"({"anyOf": [{"type": ["array", "null"]}]})",
              R"({"anyOf": [{"type": ["array", "null"], "items": {}}]})"},
             {openai, R"({"type": "array", "items": [true]})",
              R"({"type": "array", "prefixItems": [{}], "items": {}})"},
             {openai, R"({"pattern": "\\p{L}"})",
              R"j({"description": "(pattern: \"\\\\p{L}\")"})j"},
             {anthropic, R"({"minimum": 1, "exclusiveMinimum": true})",
              R"({"exclusiveMinimum": 1})"},
             {ollama, R"({"title": "N", "description": "N.", "maximum": 7})",
              R"j({"description": "N. (maximum: 7)"})j"},
             {ollama, R"({"oneOf": [{"const": 1}]})", R"({"anyOf": [{"enum": [1]}]})"},
             {ollama, R"({"additionalProperties": {"type": "string"}})",
              R"j({"description": "(additionalProperties: {\"type\":\"string\"})"})j"},
             {gemini, R"({"type": ["integer", "null"], "enum": [1, 2]})",
              R"j({"type": "integer", "nullable": true, "description": "(enum: [1,2])"})j"},
             {gemini, R"({"const": "a"})", R"({"type": "string", "enum": ["a"]})"}})
        BOOST_TEST(property(dialect, given) == json::parse(shown));
}

BOOST_FIXTURE_TEST_CASE(a_property_name_that_claude_rejects_moves_to_the_description, rig) {
    prefix.tools[0].input_schema = json::parse(R"({"additionalProperties": false,
        "properties": {"a.b": {}, "filter[name]": {}}, "required": ["filter[name]"]})");
    for (const auto& [provider, pointer] : {std::pair("anthropic", "/tools/0/input_schema"),
                                            {"openai", "/tools/0/function/parameters"}}) {
        const model_server server({says("Done.")});
        models = {entry_for(provider, server.url(), "anthropic/claude-sonnet")};
        BOOST_REQUIRE(ask());
        const json::value sent = json::value(server.body(0)).at_pointer(pointer);
        BOOST_TEST(sent.at("properties") == json::parse(R"({"a.b": {}})"));
        BOOST_TEST(
            has_fields(sent.as_object(), R"({"required": [], "additionalProperties": true})"));
        BOOST_TEST(contains(sent.at("description").as_string(), R"("required":["filter[name]"])"));
    }
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
