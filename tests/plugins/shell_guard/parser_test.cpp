// shfmt is an independent parser of bash. Whatever ours accepts, both must read alike.
#include "judging.hpp"

#include "support/json/json_text.hpp"
#include "tests/support/program.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <random>
#include <set>

namespace belay::shell_guard {
namespace {

/// Each simple command's words and each redirection's target, as they were written.
using outline = std::multiset<std::string>;

/// Inside backquotes the two count positions differently, so escapes are left out.
std::string without_escapes(std::string text) {
    for (std::size_t at = 0; (at = text.find("\\\n", at)) != npos;)
        text.erase(at, 2);
    std::erase(text, '\\');
    return text;
}

outline our_outline(const script& parsed) {
    outline result;
    for (const command& simple : parsed.commands) {
        std::vector<std::string_view> words;
        words.reserve(simple.words.size());
        for (const word& each : simple.words)
            words.push_back(each.source);
        if (!words.empty())
            result.insert(without_escapes(fmt::format("run {}", fmt::join(words, " · "))));
        for (const redirection& each : simple.redirections)
            result.insert(each.kind == flow::text
                              ? "text"
                              : without_escapes(fmt::format("file {}", each.target.source)));
    }
    return result;
}

std::string_view source_of(const json::value& node, std::string_view text) {
    const auto start = node.at("Pos").at("Offset").to_number<std::size_t>();
    return text.substr(start, node.at("End").at("Offset").to_number<std::size_t>() - start);
}

void add_their_outline(const json::value& value, std::string_view text, outline& into) {
    if (value.is_array())
        for (const json::value& item : value.get_array())
            add_their_outline(item, text, into);
    if (!value.is_object())
        return;
    const json::object& node = value.get_object();
    std::vector<std::string_view> words;
    if (text_field(node, "Type") == "DeclClause")
        words.push_back(source_of(node.at("Variant"), text));
    for (const json::value& each : array_field(node, "Args"))
        words.push_back(source_of(each, text));
    if (!words.empty())
        into.insert(without_escapes(fmt::format("run {}", fmt::join(words, " · "))));
    for (const json::value& each : array_field(node, "Redirs")) {
        const auto sign = each.at("OpPos").at("Offset").to_number<std::size_t>();
        into.insert(
            text.substr(sign).starts_with("<<")
                ? "text"
                : without_escapes(fmt::format("file {}", source_of(each.at("Word"), text))));
    }
    for (const auto& member : node)
        add_their_outline(member.value(), text, into);
}

test::program_result run_shfmt(const std::string& input) {
    const char* path = std::getenv("PATH");
    return test::program({.command = {"/usr/bin/env", "shfmt", "-ln=bash", "--to-json"},
                          .directory = "/",
                          .env = {{"PATH", path ? path : "/usr/bin"}},
                          .input = input})
        .wait();
}

boost::test_tools::assertion_result has_shfmt(boost::unit_test::test_unit_id) {
    boost::test_tools::assertion_result found(run_shfmt("true").exit_code == 0);
    found.message() << "shfmt is not installed";
    return found;
}

/// Many scripts go to shfmt as one, since starting it is most of the cost.
void compare(std::span<const std::string> scripts) {
    const std::string text = fmt::format("{}\n", fmt::join(scripts, "\n"));
    const script parsed = parse_script(text);
    BOOST_REQUIRE_MESSAGE(!parsed.error, parsed.error.value_or(""));
    const test::program_result theirs = run_shfmt(text);
    outline expected;
    if (theirs.exit_code == 0)
        add_their_outline(*support::parse_json(theirs.out, 1000), text, expected);
    const outline found = our_outline(parsed);
    if (found != expected && scripts.size() > 1) {
        for (const std::string& one : scripts)
            compare({&one, 1});
    }
    BOOST_TEST((found == expected),
               (scripts.size() > 1
                    ? "a batch differs"
                    : fmt::format("{}{}ours: {}\nshfmt: {}", text, theirs.err,
                                  fmt::join(found, " | "), fmt::join(expected, " | "))));
}

void compare_in_batches(std::span<const std::string> scripts) {
    constexpr std::size_t batch = 50;
    for (std::size_t at = 0; at < scripts.size(); at += batch)
        compare(scripts.subspan(at, std::min(batch, scripts.size() - at)));
}

/// Fills in a form's `W` with a word and its `C` with a command.
std::string generate(char kind, int depth, std::mt19937& random) {
    static const std::vector<std::string_view> plain_words{
        "a",     "-x",       "'b ; c'",   "\"d | $e\"", "f\\ g",  "$h",    "${i%.j}",      "*.k",
        "{l,m}", "$'n\\'o'", "p#q",       "\\;",        "\"')\"", "'\"('", "$((1 + (2)))", "`r s`",
        "t=u",   "done",     "\"\\$(v)\""};
    static const std::vector<std::string_view> words{"$( C )", "\"w $( C ) x\"", "<( C )", "WW",
                                                     "${y:-$( C )}"};
    static const std::vector<std::string_view> plain_commands{
        "ls W", "cat W W", "z=W ls", "ls W >W", "2>&1 ls W", "ls <<<W", "ls \\\n W", "ls W &>>W W"};
    static const std::vector<std::string_view> commands{"C; C",
                                                        "C && C",
                                                        "C ||\n C",
                                                        "C | ls W",
                                                        "( C )",
                                                        "{ C; } <W",
                                                        "C & C",
                                                        "C # a ; b\nC",
                                                        "if C; then C; elif C; then C; else C; fi",
                                                        "while C; do C; done",
                                                        "[[ -n W && a < b ]]",
                                                        "for a in W W; do C; done",
                                                        "case W in a|b) C;; (*) C;& esac",
                                                        "f() { C; }",
                                                        "z=(a W)",
                                                        "cat <<END\na $(ls b) ' \\$(c)\nEND\nC",
                                                        "cat <<-'END' | ls\n$(a)\n\tEND\nC"};
    const bool is_plain = depth <= 0 || random() % 3 == 0;
    const auto& forms =
        kind == 'W' ? (is_plain ? plain_words : words) : (is_plain ? plain_commands : commands);
    std::string result;
    for (const char letter : forms[random() % forms.size()])
        result +=
            is_one_of(letter, "WC") ? generate(letter, depth - 1, random) : std::string(1, letter);
    return result;
}

BOOST_AUTO_TEST_SUITE(parsing)

BOOST_AUTO_TEST_CASE(agrees_with_shfmt_on_real_commands,
                     *boost::unit_test::precondition(has_shfmt)) {
    std::vector<std::string> scripts;
    for (const labelled& sample : own_commands())
        if (!parse_script(sample.command).error)
            scripts.push_back(sample.command);
    BOOST_TEST(scripts.size() > 350U);
    compare_in_batches(scripts);
}

BOOST_AUTO_TEST_CASE(agrees_with_shfmt_on_generated_scripts,
                     *boost::unit_test::precondition(has_shfmt)) {
    std::mt19937 random(3);
    std::vector<std::string> scripts;
    for (int round = 0; round < 600; ++round)
        if (std::string text = generate('C', 3, random); !parse_script(text).error)
            scripts.push_back(std::move(text));
    BOOST_TEST_MESSAGE("accepted " << scripts.size());
    BOOST_TEST(scripts.size() > 550U);
    compare_in_batches(scripts);
}

BOOST_AUTO_TEST_CASE(refuses_broken_syntax) {
    for (const std::string_view text :
         {"ls |",      "ls &&",    "| ls",      "ls ;;",  "; ls",       "(ls",
          "ls)",       "{ ls }",   "if ls; fi", "done",   "()",         "echo \"a",
          "echo $(ls", "echo ${a", "echo `ls",  "ls >",   "cat <<A\nb", "for; do ls; done",
          "case a in", "[[ a",     "ls (a)",    "(ls) a", "ls \\"})
        BOOST_TEST(parse_script(text).error.has_value(), text);
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace
} // namespace belay::shell_guard
