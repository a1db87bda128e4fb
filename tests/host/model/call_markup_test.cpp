#include "model/call_markup.hpp"

#include <boost/test/unit_test.hpp>

namespace belay::test {
namespace {

bool is_call(std::string_view text) {
    static const std::vector<model::tool_offer> tools{
        {"grep", "", json::parse(R"({"properties": {"pattern": {}}})")}};
    return model::has_call_markup(text, tools);
}

} // namespace

BOOST_AUTO_TEST_SUITE(call_markup)

BOOST_AUTO_TEST_CASE(is_found_in_each_templates_form) {
    for (const char* text : {
             R"(<|tool_call|>[{"name": "grep", "arguments": {"pattern": "x"}}])",
             R"(<tool_call>{"name": "grep", "arguments": {}}</tool_call> I will wait for that.)",
             R"(First: <tool_call>{"name": "grep", "arguments": {}}</tool_call> Then I answer.)",
             R"(<｜DSML｜invoke name="grep"></｜DSML｜invoke>)",
             R"(<｜tool▁call▁begin｜>grep<｜tool▁sep｜>{}<｜tool▁call▁end｜>)",
             R"([TOOL_CALLS]grep[ARGS]{"pattern": "x"})",
             R"(I will look.TOOL_CALLSgrep{"pattern": "x"})",
             R"(<|channel|>commentary to=functions.grep <|message|>{}<|call|>)",
             R"(<|python_tag|>grep.call(pattern="x"))",
             R"([grep(pattern="x")])",
             R"(grep(pattern="x"))",
             "Looking.\n```tool_code\nprint(grep(pattern='x'))\n```",
             "Looking.\n<grep>\n<pattern>x</pattern>\n</grep>",
             R"({"action": "grep", "action_input": {"pattern": "x"}})",
             R"(`{"tool": "grep", "input": {}}`)",
             R"(<|tools_prefix|>[{"grep": {"pattern": "x"}}]<|tools_suffix|>)",
             "Thought: look.\nAction: grep\nAction Input: {\"pattern\": \"x\"}",
             R"(assistantcommentary to=grep json{"pattern": "x"})",
             R"(call:grep{pattern:x})",
             R"({'name': 'grep', 'arguments': {'pattern': 'x'}})",
             R"(functions.grep({"pattern": "x"}))",
             R"([Calling tool: grep with arguments {"pattern": "x"}])",
             R"(<tool_name>grep</tool_name><arguments>{"pattern": "x"}</arguments>)",
             R"(<grep pattern="x" />)",
         })
        BOOST_TEST(is_call(text), text);
}

BOOST_AUTO_TEST_CASE(is_not_found_in_an_answer_that_mentions_it) {
    for (const char* text : {
             "grep found <tool_call> in parser.py (line 3)",
             "The tags are `<tool_call>` and `</tool_call>`",
             "It sends:\n```\n<tool_call>{\"name\": \"grep\", \"arguments\": {}}\n```\nas text.",
             "Use it so:\n```python\nlines = grep(pattern='x')\n```",
             R"({"name": "grep", "version": "3.8"})",
             R"(The config is {"grep": {"pattern": "x"}})",
             R"({"summary": "I ran grep", "rule": {"pattern": "x"}})",
         })
        BOOST_TEST(!is_call(text), text);
}

BOOST_AUTO_TEST_CASE(is_not_found_in_a_program_that_uses_a_tools_name) {
    const std::vector<model::tool_offer> tools{
        {"grep", "", json::parse(R"({"properties": {"pattern": {}}})")}};
    for (const char* code :
         {"struct Grep { pattern: String }", "enum Cmd { grep { pattern: String } }",
          R"(await grep({ pattern: "x" }))", R"(await grep({"pattern": "x"}))",
          R"(rules := Grep{"pattern": "x"})", R"(grep = {"pattern": "x"})",
          R"(egrep = {"pattern": "x"})", R"(repo.grep("x"))", R"(grep("a", x))",
          R"(return <Grep pattern="x" />)"}) {
        const std::string text = std::string("Let's write it so:\n```\n") + code + "\n```";
        BOOST_TEST(!model::has_call_markup(text, tools), code);
        BOOST_TEST(!model::announces_call(text, tools), code);
    }
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
