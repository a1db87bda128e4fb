#include "schema/validator.hpp"

#include <boost/test/unit_test.hpp>

namespace belay::test {
namespace {

using changes = std::vector<std::pair<const char*, const char*>>;

schema::validator compiled(std::string_view text) {
    return *schema::validator::compile(json::parse(text));
}

} // namespace

BOOST_AUTO_TEST_SUITE(coercion)

BOOST_AUTO_TEST_CASE(corrects_only_what_is_unambiguous) {
    const schema::validator tool = compiled(R"({"x-ignore": ["note"], "required": ["must"],
        "additionalProperties": false, "$defs": {"row": {"properties": {"n": {"enum": [1, 2]}}}},
        "properties": {"must": {"type": "string"}, "n": {"type": "integer"},
            "flag": {"type": "boolean"}, "either": {"type": ["integer", "string", "null"]},
            "rows": {"anyOf": [{"type": "array", "items": {"$ref": "#/$defs/row"}},
                               {"type": "null"}]}}})");
    for (const auto& [sent, meant] : changes{
             {R"({"n": " 5", "flag": "False"})", R"({"n": 5, "flag": false})"},
             {R"({"rows": "[{\"n\": \"2\"}, {\"n\": null}]"})", R"({"rows": [{"n": 2}, {}]})"},
             {R"({"n": "null", "flag": "", "rows": "None", "either": ""})", R"({"either": ""})"},
             {R"({"n": null, "note": "why", "rows": null})", R"({"rows": null})"}})
        BOOST_TEST(tool.coerced(json::parse(sent)) == json::parse(meant));
    for (const char* kept : {R"({"must": null})", R"({"must": "5", "either": "5"})",
                             R"({"n": "1.5", "flag": "1", "rows": "a,b"})", R"({"n": "5 lines"})",
                             R"({"either": null, "other": null})"})
        BOOST_TEST(tool.coerced(json::parse(kept)) == json::parse(kept));
}

BOOST_AUTO_TEST_CASE(fills_in_the_defaults_that_keep_the_input_valid) {
    const schema::validator tool = compiled(R"({"not": {"required": ["all", "n"]}, "properties": {
        "n": {"default": 50}, "none": {"default": null}, "odd": {"type": "integer", "default": ""},
        "rows": {"items": {"oneOf": [{"properties": {"is": {"const": "a"}, "a": {"default": 1}}},
                                     {"properties": {"is": {"const": "b"}, "b": {"default": 2}}}]}}}})");
    for (const auto& [sent, filled] : changes{
             {"{}", R"({"n": 50})"},
             {R"({"n": 1, "rows": [{"is": "b"}]})", R"({"n": 1, "rows": [{"is": "b", "b": 2}]})"},
             {R"({"all": true})", R"({"all": true})"}})
        BOOST_TEST(tool.with_defaults(json::parse(sent)) == json::parse(filled));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
