#include "mcp/catalog.hpp"
#include "mcp/content.hpp"
#include "mcp/protocol.hpp"
#include "tests/support/checks.hpp"

#include <random>
#include <set>

using namespace belay;
using namespace belay::mcp;
using namespace belay::test;

namespace {

json::object object_of(std::string_view text) {
    return json::parse(text).as_object();
}

std::map<std::string, std::string> names_for(const std::string& server,
                                             const std::vector<std::string>& own_names) {
    json::array listed;
    for (const std::string& name : own_names)
        listed.emplace_back(json::object{{"name", name}});
    std::map<std::string, std::string> names;
    const auto made = make_catalog(listed, {.server = server});
    for (const remote_tool& tool : made->tools)
        names[tool.own_name] = tool.full_name;
    return names;
}

std::string content_of(std::string_view result) {
    return read_tool_result(object_of(result)).content;
}

std::string revision_after(std::string_view response) {
    const auto chosen = choose_revision(read_response(object_of(response)));
    return chosen ? *chosen : "none";
}

} // namespace

BOOST_AUTO_TEST_CASE(a_name_is_changed_only_as_far_as_it_must_be) {
    auto names = names_for("s", {"get-sum", "a.b", "c.d", "c_d"});
    BOOST_TEST(names["get-sum"] == "mcp__s__get-sum");
    BOOST_TEST(names["a.b"] == "mcp__s__a_b");
    BOOST_TEST(names["c_d"] == "mcp__s__c_d");
    BOOST_TEST(names["c.d"].starts_with("mcp__s__c_d_"));
}

BOOST_AUTO_TEST_CASE(an_empty_list_or_null_in_a_schema_is_read_as_its_server_meant_it) {
    const json::value listed = json::parse(R"([{"name": "t", "inputSchema": {"required": null,
        "properties": {"a": [], "b": {"properties": [], "required": [], "default": null}}}}])");
    BOOST_TEST(make_catalog(listed.as_array(), {.server = "s"})->tools.at(0).input_schema ==
               object_of(R"({"type": "object", "properties": {
                   "a": {}, "b": {"properties": {}, "required": [], "default": null}}})"));
}

BOOST_AUTO_TEST_CASE(tool_names_are_valid_distinct_and_independent_of_order) {
    std::mt19937 random(7);
    const std::array<std::string, 7> pieces{"a", "_", ".", "/", " ", "é", std::string(30, 'x')};
    for (int round = 0; round < 100; ++round) {
        std::vector<std::string> own(30);
        for (std::string& name : own)
            for (auto count = 1 + random() % 4; count > 0; --count)
                name += pieces[random() % pieces.size()];
        const std::string server(1 + random() % 64, 's');
        const auto names = names_for(server, own);
        std::ranges::shuffle(own, random);
        BOOST_TEST((names_for(server, own) == names));

        std::set<std::string> distinct;
        for (const auto& [own_name, name] : names)
            if (name.size() <= 64 &&
                name.find_first_not_of("abcdefmpsx0123456789_") == std::string::npos)
                distinct.insert(name);
        BOOST_TEST(distinct.size() == std::set(own.begin(), own.end()).size());
    }
}

BOOST_AUTO_TEST_CASE(a_rating_beats_trusted_annotations_and_a_bad_entry_gets_a_warning) {
    const json::array listed = json::parse(R"([
        {"name": "a", "annotations": {"readOnlyHint": true, "destructiveHint": true}},
        {"name": "b", "annotations": {"destructiveHint": false}},
        {"name": "c", "annotations": {"readOnlyHint": false}},
        {"name": "d", "annotations": {"readOnlyHint": "yes"}},
        {"name": "e", "annotations": {"readOnlyHint": true}},
        {"name": "f"}, {"name": "a"}, {"title": "no name"}, 7])")
                                   .as_array();
    const auto made = make_catalog(listed, {.server = "s",
                                            .risks = {{"e", "write"}, {"mcp__s__f", "read"}},
                                            .trust_annotations = true});
    std::string risks;
    for (const remote_tool& tool : made->tools)
        risks.append(name_of(tool.risk)).push_back(' ');
    BOOST_TEST(risks == "read write destructive unknown write read ");
    BOOST_TEST(made->warnings.size() == 3u);
}

BOOST_AUTO_TEST_CASE(content_that_is_not_text_is_described) {
    BOOST_TEST(content_of(R"({"content": [{"type": "text", "text": "Look:"},
        {"type": "image", "mimeType": "image/png", "data": "AAAAAA=="},
        {"type": "resource_link", "uri": "file:///a", "name": "A"},
        {"type": "resource", "resource": {"uri": "file:///b", "text": "bee"}},
        {"type": "resource", "resource": {"uri": "file:///c", "blob": "AAAA"}},
        {"type": "hologram"}]})") == "Look:\n[image, image/png, 4 bytes: not shown]\n"
                                     "[link, file:///a, A]\n[resource, file:///b]\nbee\n"
                                     "[resource, file:///c, 3 bytes: not shown]\n"
                                     "[hologram: not shown]");
    BOOST_TEST(content_of(R"({"content": "bare"})") == "bare");
    const std::string image(1000, 'A');
    BOOST_TEST(lacks(content_of(fmt::format(R"({{"content": [{{"type": "image", "data": "{0}"}}],
                                          "structuredContent": {{"png": "{0}", "width": 9}}}})",
                                            image)),
                     "AAAA"));
}

BOOST_AUTO_TEST_CASE(structured_content_that_repeats_the_text_is_left_out) {
    const auto with = [](std::string_view text, std::string_view structured) {
        return content_of(fmt::format(
            R"({{"content": [{{"type": "text", "text": {}}}], "structuredContent": {}}})",
            json::serialize(json::string(text)), structured));
    };
    BOOST_TEST(with(R"({"t": 21})", R"({"t": 21})") == R"({"t": 21})");
    BOOST_TEST(with("a\nb", R"({"content": "a\nb"})") == "a\nb");
    BOOST_TEST(with("One row", R"({"rows": [1.5]})") == "One row\n{\"rows\":[1.5]}");
    const tool_result bare = read_tool_result(object_of(R"({"structuredContent": []})"));
    BOOST_TEST(bare.content == "[]");
    BOOST_TEST(has_fields(bare.data, R"({"structuredContent": []})"));
}

BOOST_AUTO_TEST_CASE(invalid_characters_are_replaced_and_the_message_is_kept) {
    const auto messages =
        messages_in(R"({"jsonrpc": "2.0", "t": "\ud83d\ude00 \uD83D \ude00 \\ud83d \ud55c )"
                    "\xE9\"}");
    BOOST_TEST(text_field(messages.at(0), "t") == "😀 \uFFFD \uFFFD \\ud83d 한 \uFFFD");
}

BOOST_AUTO_TEST_CASE(the_probe_falls_back_on_all_but_a_modern_answer) {
    BOOST_TEST(revision_after(R"({"result": {"supportedVersions": ["2026-07-28"]}})") ==
               "2026-07-28");
    for (const char* legacy : {R"({"result": {}})", R"({"error": {"code": -32602}})", "{}"})
        BOOST_TEST(revision_after(legacy) == "2025-11-25");
    BOOST_TEST(revision_after(R"({"error": {"code": -32022,
        "data": {"supported": ["2030-01-01", "2025-06-18"]}}})") == "2025-06-18");
    BOOST_TEST(revision_after(R"({"error": {"code": -32022,
        "data": {"supported": ["2030-01-01"]}}})") == "none");
    BOOST_TEST(revision_after(R"({"error": {"code": -32021}})") == "none");
}

BOOST_AUTO_TEST_CASE(marked_arguments_become_headers) {
    const auto params = find_header_params(object_of(R"({"properties": {
        "s": {"type": "string", "x-mcp-header": "S"}, "x-mcp-header": {"type": "string"},
        "none": {"type": ["string", "null"], "x-mcp-header": "None"},
        "in": {"properties": {"n": {"type": "integer", "x-mcp-header": "N"},
                              "b": {"type": "boolean", "x-mcp-header": "B"}}}}})"));
    const header_map expected{{"Mcp-Param-S", "=?base64?IHBhZGRlZCA=?="},
                              {"Mcp-Param-N", "42"},
                              {"Mcp-Param-B", "false"}};
    BOOST_TEST((mirror_arguments(*params, object_of(R"({"s": " padded ", "none": null,
                                 "in": {"n": 42.0, "b": false}})")) == expected));
    BOOST_TEST(header_value("=?base64?literal?=") == "=?base64?PT9iYXNlNjQ/bGl0ZXJhbD89?=");

    for (const char* properties : {R"("a": {"type": "string", "x-mcp-header": "A: b"})",
                                   R"("a": {"type": "string", "x-mcp-header": ""})",
                                   R"("a": {"items": {"type": "string", "x-mcp-header": "A"}})",
                                   R"("a": {"type": "string", "x-mcp-header": "A"},
                                      "b": {"type": "string", "x-mcp-header": "a"})"})
        BOOST_TEST(
            !find_header_params(object_of(fmt::format(R"({{"properties": {{{}}}}})", properties))),
            properties);
}
