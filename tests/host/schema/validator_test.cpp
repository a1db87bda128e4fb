#include "schema/validator.hpp"

#include "schema/pattern.hpp"
#include "schema/transform.hpp"
#include "support/json/json_text.hpp"
#include "tests/support/checks.hpp"

using namespace belay;
using test::contains;
using test::lacks;

namespace {

json::value parse(std::string_view text) {
    return *support::parse_json(text);
}

std::string errors_of(const json::value& source, const json::value& instance) {
    const auto compiled = schema::validator::compile(source);
    BOOST_TEST_REQUIRE(compiled.has_value(), (compiled ? "" : compiled.error().message));
    return schema::describe(compiled->validate(instance));
}

std::string errors(std::string_view source, std::string_view instance) {
    return errors_of(parse(source), parse(instance));
}

std::string refusal(std::string_view source) {
    const auto compiled = schema::validator::compile(parse(source));
    return compiled ? "" : compiled.error().message;
}

bool matches(std::string_view expression, std::string_view text,
             schema::pattern::anchoring where = schema::pattern::anchoring::anywhere) {
    return *schema::pattern::compile(expression, where)->matches(text);
}

/// Each level refers twice to the next, so the last is reached in 2^40 ways.
json::value doubling_schema(std::string_view keyword) {
    json::object levels;
    for (int level = 0; level < 40; ++level)
        levels[std::to_string(level)] = parse(
            fmt::format(R"({{"{0}": [{{"$ref": "#/$defs/{1}"}}, {{"$ref": "#/$defs/{1}"}}]}})",
                        keyword, level + 1));
    levels["40"] = parse(R"({"type": "integer"})");
    return {{"$defs", levels}, {"$ref", "#/$defs/0"}};
}

constexpr std::string_view pets = R"({
    "$defs": {
        "Cat": {"type": "object", "required": ["kind", "lives"],
                "properties": {"kind": {"const": "cat"}, "lives": {"type": "integer"}}},
        "Dog": {"type": "object", "required": ["kind"],
                "properties": {"kind": {"const": "dog"}, "tricks": {"type": "array"}}},
        "Page[Кот]": {"enum": ["first", "last"]}},
    "properties": {
        "pet": {"oneOf": [{"$ref": "#/$defs/Cat"}, {"$ref": "#/$defs/Dog"}],
                "discriminator": {"propertyName": "kind"}},
        "page": {"anyOf": [{"$ref": "#/$defs/Page[Кот]"}, {"type": "null"}], "default": null}}})";

} // namespace

BOOST_AUTO_TEST_SUITE(messages)

BOOST_AUTO_TEST_CASE(give_the_location_and_what_was_expected_and_found) {
    constexpr std::string_view source = R"({"required": ["path"], "additionalProperties": false,
        "properties": {"path": {"type": "string"}, "limit": {"type": "integer", "minimum": 1},
                       "a/b": {"items": {"maxLength": 2}}}})";
    BOOST_TEST(errors(source, R"({"path": "x", "limit": 1.0, "a/b": ["世界"]})") == "");
    BOOST_TEST(errors(source, R"({"path": "x", "limit": "5"})") ==
               R"(/limit: expected an integer, got the string "5")");
    BOOST_TEST(errors(source, R"({"path": "x", "limit": 0, "a/b": ["", "abc"]})") ==
               "/limit: expected at least 1, got 0\n"
               "/a~1b/1: expected at most 2 character(s), got 3");
    BOOST_TEST(errors(source, R"({"pth": "x"})") ==
               "(top level): missing the required property \"path\" (a string)\n"
               R"(/pth: unknown property "pth"; the nearest is "path" (valid: a/b, limit, path))");
    BOOST_TEST(errors(source, R"({"path": "x", "a/b": [], "kind": "y"})") ==
               R"(/kind: unknown property "kind"; leave it out (valid: a/b, limit, path))");
}

BOOST_AUTO_TEST_CASE(of_a_union_are_those_of_the_closest_branch) {
    BOOST_TEST(errors(pets, R"({"pet": {"kind": "cat", "lives": 1.5}})") ==
               "/pet/lives: expected an integer, got 1.5");
    BOOST_TEST(contains(errors(pets, R"({"pet": {"kind": "dgo"}})"),
                        R"(/pet/kind: expected one of "cat", "dog", got "dgo")"));
    BOOST_TEST(contains(errors(pets, R"({"page": "lats"})"), R"(the nearest is "last")"));
    BOOST_TEST(errors(R"({"anyOf": [{"type": "string"}, {"type": "null"}]})", "3") ==
               "(top level): expected a string or null, got 3");
    BOOST_TEST(contains(errors(R"({"anyOf": [{"required": ["a"]}, {"required": ["b"]}]})", "{}"),
                        R"("a"; or missing the required property "b")"));
    BOOST_TEST(contains(errors(R"({"anyOf": [{"required": ["a"]},
                                             {"properties": {"b": {"type": "string"}}}]})",
                               R"({"b": 1})"),
                        "/b: expected a string, got 1 (going by the closest"));
}

BOOST_AUTO_TEST_CASE(stay_short_and_printable) {
    const json::value many = json::array(5000, json::value(std::string(500, 'x')));
    const std::string text = errors_of(parse(R"({"items": {"type": "null"}})"), many);
    BOOST_TEST(text.size() < 1000U);
    BOOST_TEST(lacks(text, "xx"));
    BOOST_TEST(lacks(errors(R"({"additionalProperties": false})", R"({"\u001b[2J": 1})"), "\x1b"));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(draft_07_keywords_are_enforced) {
    constexpr std::string_view source = R"({"$schema": "http://json-schema.org/draft-07/schema#",
        "definitions": {"id": {"$id": "#id", "type": "integer"}},
        "dependencies": {"a": ["b"], "c": {"required": ["d"]}},
        "properties": {"old": {"$ref": "#id", "minimum": 5},
                       "pair": {"items": [{"$ref": "#/definitions/id"}], "additionalItems": false},
                       "part": {"minimum": 0, "exclusiveMinimum": true}}})";
    BOOST_TEST(errors(source, R"({"a": 1, "b": 1, "pair": [1], "old": 1, "part": 1})") == "");
    BOOST_TEST(contains(errors(source, R"({"a": 1})"), R"("b", which "a" needs)"));
    BOOST_TEST(contains(errors(source, R"({"c": 1})"), R"(property "d")"));
    BOOST_TEST(contains(errors(source, R"({"pair": ["x"]})"), "/pair/0: expected an integer"));
    BOOST_TEST(contains(errors(source, R"({"pair": [1, 2]})"), "at most 1 item"));
    BOOST_TEST(contains(errors(source, R"({"part": 0})"), "more than 0"));
}

BOOST_AUTO_TEST_CASE(what_cannot_be_enforced_is_refused_by_name) {
    BOOST_TEST(contains(refusal(R"({"items": {"$ref": "https://example.com/a.json"}})"),
                        R"(#/items/$ref: the remote reference "https://example.com/a.json")"));
    BOOST_TEST(contains(refusal(R"({"$ref": "other.json#/a"})"), "remote reference"));
    BOOST_TEST(contains(refusal(R"({"$dynamicRef": "#meta"})"), "$dynamicRef"));
    BOOST_TEST(contains(refusal(R"({"$ref": "#/$defs/gone"})"), "#/$defs/gone"));
    BOOST_TEST(contains(refusal(R"({"anyOf": [{"not": {"$ref": "#"}}]})"), "loop"));
    BOOST_TEST(contains(refusal(R"({"type": "text"})"), R"(got "text")"));
    BOOST_TEST(contains(refusal(R"({"pattern": "("})"), "regular expression"));
    BOOST_TEST(contains(refusal(R"({"properties": {"a": "string"}})"), "#/properties/a"));
    for (const char* source : {R"({"required": "a"})", R"({"minLength": -1})", R"({"anyOf": []})",
                               R"({"multipleOf": 0})", R"({"enum": 1})", R"({"$ref": 1})", "[]"})
        BOOST_TEST(refusal(source) != "", source);
}

BOOST_AUTO_TEST_CASE(numbers_are_compared_exactly) {
    BOOST_TEST(errors(R"({"maximum": 9007199254740992})", "9007199254740993") != "");
    BOOST_TEST(errors(R"({"multipleOf": 0.01})", "19.99") == "");
    BOOST_TEST(errors(R"({"multipleOf": 0.01})", "19.991") != "");
    BOOST_TEST(errors(R"({"uniqueItems": true})", R"([{"a": 0, "b": 2}, {"b": 2.0, "a": -0.0}])") !=
               "");
}

BOOST_AUTO_TEST_CASE(patterns_follow_ecmascript) {
    BOOST_TEST(!matches("^a$", "a\n"));
    BOOST_TEST(!matches(R"(^\d$)", "٣"));
    BOOST_TEST(!matches("^.$", "\r"));
    BOOST_TEST(matches(R"(^\u00e9\u{1F600}\ud83d\ude00.$)", "é😀😀世"));
    BOOST_TEST(matches(R"(^\s[\s]\S$)", "\u00a0\u2003x"));
    BOOST_TEST(matches(R"(^[\w-.]+[^]$)", "a-b.c\n"));
    BOOST_TEST(matches(R"(^(?!^[-+.]*$)[+-]?0*\d*\.?\d*$)", "-1.5"));
    BOOST_TEST(matches(R"(^\p{Letter}[\p{gc=Decimal_Number}]\P{Uppercase_Letter}$)", "é٣a"));
    BOOST_TEST(matches(R"(^\p{Script=Greek}\p{General_Category=Lu}\p{Assigned}$)", "πA-"));
    BOOST_TEST(!matches(R"(\p{Cased_Letter}|\P{Assigned})", "世1"));
    BOOST_TEST(matches("bash|bash_2", "bash_2", schema::pattern::anchoring::whole_text));
    BOOST_TEST(!matches("bash|grep", "egrep", schema::pattern::anchoring::whole_text));
}

BOOST_AUTO_TEST_CASE(too_much_work_fails_closed) {
    const json::value letters(std::string(200'000, 'a'));
    BOOST_TEST(errors_of(parse(R"({"pattern": "^(a|b)*$"})"), letters) == "");
    for (const char* source :
         {R"({"not": {"pattern": "^(a+)+\\d"}})", R"({"not": {"pattern": "[a-z]+\\d"}})"})
        BOOST_TEST(contains(errors_of(parse(source), letters), "cannot be checked"));
    BOOST_TEST(contains(errors_of(doubling_schema("allOf"), 1), "too much work"));
    BOOST_TEST(contains(errors_of(doubling_schema("anyOf"), "x"), "too much work"));

    json::value deep;
    for (int level = 0; level < 600; ++level)
        deep = json::array(1, deep);
    BOOST_TEST(contains(errors_of(parse(R"({"items": {"$ref": "#"}})"), deep), "too deeply"));
}

BOOST_AUTO_TEST_CASE(a_large_valid_instance_is_within_the_limits) {
    json::array numbers;
    for (int number = 0; number < 200'000; ++number)
        numbers.push_back(number);
    BOOST_TEST(errors_of(parse(R"({"uniqueItems": true, "items": {"minimum": 0}})"), numbers) ==
               "");
}

BOOST_AUTO_TEST_CASE(formats_are_found_in_every_branch_that_fits) {
    const auto compiled = schema::validator::compile(parse(R"({
        "$defs": {"path": {"type": "string", "format": "path"}},
        "properties": {"list": {"items": {"$ref": "#/$defs/path"}},
                       "second": {"anyOf": [{"type": "string"}, {"$ref": "#/$defs/path"}]},
                       "unfit": {"anyOf": [{"format": "path", "maxLength": 1}, true]},
                       "date": {"format": "date"}}})"));
    const std::vector<std::string> expected{"/list/0", "/list/1", "/second"};
    BOOST_TEST(compiled->find_format(
                   parse(R"({"list": ["a", "b"], "second": "c", "unfit": "dd", "date": "e"})"),
                   "path") == expected);
}

BOOST_AUTO_TEST_SUITE(transforms)

BOOST_AUTO_TEST_CASE(inlining_keeps_descriptions_and_cuts_recursion) {
    BOOST_TEST(schema::inline_references(parse(R"({
        "$defs": {"n": {"type": "object", "description": "inner",
                        "properties": {"next": {"$ref": "#/$defs/n"}}}},
        "properties": {"$ref": {"$ref": "#/$defs/n", "description": "outer"},
                       "b": {"const": {"$ref": "data"}}}})")) == parse(R"({"properties": {
        "$ref": {"type": "object", "description": "outer",
                 "properties": {"next": {"type": "object"}}},
        "b": {"const": {"$ref": "data"}}}})"));
    BOOST_TEST(lacks(support::to_json_text(schema::inline_references(parse(pets))), "$defs"));
    BOOST_TEST(support::to_json_text(schema::inline_references(doubling_schema("allOf"))).size() <
               100'000U);
}

BOOST_AUTO_TEST_CASE(read_only_properties_are_removed_at_any_depth) {
    const json::value source = parse(R"({
        "$defs": {"risk": {"readOnly": true},
                  "step": {"properties": {"run": {}, "risk": {"$ref": "#/$defs/risk"}},
                           "required": ["run", "risk"], "additionalProperties": false}},
        "properties": {"evidence": {"readOnly": true, "items": {"type": "string"}},
                       "note": {"$ref": "#/properties/evidence/items"},
                       "steps": {"items": {"anyOf": [{"$ref": "#/$defs/step"}, {"type": "null"}]}}},
        "allOf": [{"required": ["evidence", "steps"]}]})");
    const json::value whole =
        parse(R"({"evidence": [], "note": "n", "steps": [{"run": "ls", "risk": "read"}, null]})");
    const json::value bare = parse(R"({"note": "n", "steps": [{"run": "ls"}, null]})");
    const json::value offered = schema::without_read_only(source);

    BOOST_TEST(schema::drop_read_only(source, whole) == bare);
    BOOST_TEST(errors_of(offered, bare) == "");
    BOOST_TEST(contains(errors_of(offered, whole), R"(unknown property "risk")"));
    BOOST_TEST(contains(errors_of(offered, parse(R"({"note": 1, "steps": []})")), "/note"));
    BOOST_TEST(contains(errors_of(source, bare), "evidence"));
}

BOOST_AUTO_TEST_SUITE_END()
