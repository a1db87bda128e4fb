#include "files/file_search.hpp"
#include "files/text_edit.hpp"
#include "files/tools.hpp"
#include "files/tree_walk.hpp"
#include "files/unified_diff.hpp"
#include "support/fs/regular_file.hpp"
#include "support/text/text.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/program.hpp"

#include <fmt/format.h>

#include <random>

using namespace belay;
using namespace belay::files;
using namespace belay::test;

namespace {

struct random_text {
    std::mt19937 engine{7};

    /// Up to `most` of the parts, one after the other.
    std::string sequence_of(const std::vector<std::string>& parts, std::size_t most) {
        std::string text;
        for (std::size_t count = engine() % (most + 1); count > 0; --count)
            text += one_of(parts);
        return text;
    }

    std::string one_of(const std::vector<std::string>& parts) {
        return parts[engine() % parts.size()];
    }
};

std::string git(const scratch_folder& folder, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "/usr/bin/git");
    const program_result ran =
        program({arguments, folder.path(), {{"GIT_CONFIG_NOSYSTEM", "1"}}}).wait();
    BOOST_TEST_REQUIRE(ran.exit_code == 0, ran.err);
    return ran.out;
}

std::string walked(const scratch_folder& folder, std::string_view root) {
    const scope where{folder.path(root)};
    tree_walk walk(where, {.root = where.workspace}, {});
    std::string paths;
    while (const auto path = walk.next())
        paths += path->substr(folder.path("x").native().size() - 1) + '\0';
    return paths;
}

std::string edited(std::string_view text, std::string_view from, std::string_view to,
                   bool all = false) {
    const auto done = replace_text(text, from, to, all);
    return done ? done->text : done.error().message;
}

} // namespace

BOOST_AUTO_TEST_CASE(the_walk_ignores_what_git_ignores) {
    const scratch_folder folder;
    git(folder, {"init", "-q"});
    const std::vector<std::string> folders{"", "a/", "a/b/", "a/b/a/", "b/", "a.d/", "b/c d/"};
    for (const std::string& place : folders)
        for (const char* name : {"x.c", "x.o", "y", "#z", "!n", "[k]", "end ", "a-1"})
            folder.write(place + name, "");
    random_text random;
    const std::vector<std::string> names{
        "a",  "b",  "*",    "**",  "*.c",    "x.[co]", "[!x]*",       "?",     "y",  "\\#z",
        "#z", "a*", "\\!n", "c d", "end\\ ", "end ",   "[[:alpha:]]", "\\[k]", "[k", "x.[a-d]"};
    const auto rules = [&] {
        std::string text = random.one_of({"", "", "\uFEFF"});
        for (int line = 0; line < 3; ++line) {
            text += random.one_of({"", "", "!"}) + random.one_of({"", "", "/", "**/"});
            text += random.sequence_of({"a/", "b/", "*/", "**/"}, 1) + random.one_of(names);
            text += random.one_of({"", "", "/"}) + random.one_of({"\n", "\r\n", "  \n"});
        }
        return text;
    };
    for (int round = 0; round < 60; ++round) {
        std::string all;
        for (const char* file :
             {".git/info/exclude", ".gitignore", "a/.gitignore", "a/b/.gitignore"})
            all += fmt::format("\n{}:\n{}", file, read_text(folder.write(file, rules())));
        BOOST_TEST_INFO_SCOPE(all);
        const std::string listed =
            git(folder, {"ls-files", "-z", "--others", "--exclude-standard"});
        BOOST_TEST_REQUIRE(walked(folder, "") == listed);
        if (listed.find(std::string("\0a/b/", 5)) != std::string::npos)
            BOOST_TEST_REQUIRE(walked(folder, "a/b") ==
                               git(folder, {"ls-files", "-z", "-o", "--exclude-standard", "a/b"}));
    }
}

BOOST_AUTO_TEST_CASE(a_checkout_inside_another_has_only_its_own_rules) {
    const scratch_folder folder;
    folder.write(".gitignore", "*.log\n.gitignore");
    folder.write("a.log", "");
    folder.write("inner/.git/info/exclude", "*.tmp");
    folder.write("inner/b.log", "");
    folder.write("inner/c.tmp", "");
    BOOST_TEST(walked(folder, "") == std::string("inner/b.log") + '\0');
}

BOOST_AUTO_TEST_CASE(the_keyword_prefilter_never_hides_a_match) {
    random_text random;
    const std::vector<std::string> pieces{"ab",   "Cab",   "b c", "(abc|ca)", "a+",  "[ab]c", ".*",
                                          "\\bc", "(bc)?", "|",   "^",        "$",   "\\*a",  "é",
                                          "\\s",  "\\A",   "\\z", "[^a]",     "b{2}"};
    int matches = 0;
    for (int round = 0; round < 1500; ++round) {
        const std::string expression = random.sequence_of(pieces, 4);
        const auto pattern = line_pattern::compile(expression, round % 2 == 0);
        BOOST_TEST_REQUIRE(pattern.has_value(), expression);
        const std::string text =
            random.sequence_of({"a", "b", "c", "C", "ab", " ", "*", "É", "\n"}, 60);
        const bool found = std::ranges::any_of(
            support::split_lines(text), [&](auto line) { return pattern->find(line).has_value(); });
        matches += found ? 1 : 0;
        BOOST_TEST_REQUIRE((!found || pattern->may_match(text)), expression << " in " << text);
    }
    BOOST_TEST(matches > 300);
    BOOST_TEST(!line_pattern::compile("needle\\d", false)->may_match("a needle\nin hay 1"));
}

BOOST_AUTO_TEST_CASE(line_numbers_and_context_hold_across_blocks) {
    const scratch_folder folder;
    std::string text;
    for (int line = 1; line <= 30000; ++line)
        text += fmt::format("{}{}\r\n", line,
                            line == 20000 ? std::string(max_line_bytes + 99999, 'x') : "");
    line_reader reader({});
    reader.open(std::move(*support::open_regular_file(folder.write("big", text))));
    const auto found = search_file(reader, {*line_pattern::compile("^\\d*[05]$", false), 2, 99999});
    BOOST_TEST_REQUIRE(found->lines.size() == 30000U - 2 - 5);
    BOOST_TEST(std::ranges::all_of(found->lines, [](const found_line& line) {
        return line.text == std::to_string(line.number);
    }));
}

BOOST_AUTO_TEST_CASE(a_stopped_call_gives_no_partial_answer) {
    const scratch_folder folder;
    const scope where{folder.path()};
    const json::object input{{"pattern", "a"}, {"file_path", folder.write("a", "a").native()}};
    std::stop_source source;
    source.request_stop();
    for (const auto tool : {files::glob, files::grep, files::read_file})
        BOOST_TEST(contains(tool(where, input, source.get_token()).content, "stopped"));
}

BOOST_AUTO_TEST_CASE(an_edit_leaves_all_other_bytes) {
    BOOST_TEST(edited("\uFEFFa\r\nb\r\nc", "a\nb", "x\ny\nz") == "\uFEFFx\r\ny\r\nz\r\nc");
    BOOST_TEST(edited("a\r\nb\nc\r\n\xE9\n", "a\nb\nc", "a\nB\nc") == "a\r\nB\nc\r\n\xE9\n");
    BOOST_TEST(edited("a\r\na\n", "a", "b\nc", true) == "b\r\nc\r\nb\nc\n");
    BOOST_TEST(edited("a\r\nb", "b", "b\nc") == "a\r\nb\r\nc");
    BOOST_TEST(edited("a\r\nb\r\nc\r\n", "b\n", "") == "a\r\nc\r\n");
    BOOST_TEST(edited("a\r\nb\r\n", "a\r\n", "a\n") == "a\nb\r\n");
}

BOOST_AUTO_TEST_CASE(an_edit_says_why_it_cannot_be_made) {
    BOOST_TEST(contains(edited("x\ny\nx\n", "x", "z"), "2 times (lines 1, 3)"));
    BOOST_TEST(contains(edited("aaa", "aa", "b"), "2 times"));
    BOOST_TEST(contains(edited("a\n\tb = 1\n", "    b = 1", "c"), "line 2 differs only in white"));
    BOOST_TEST(contains(edited("a\n", "1\ta", "b"), "line number"));
    BOOST_TEST(contains(edited("a", "", "b"), "empty"));
    BOOST_TEST(
        contains(edited(std::string(70, 'a'), "a", std::string(1 << 20, 'b'), true), "limit"));
}

BOOST_AUTO_TEST_CASE(git_applies_the_diff) {
    const scratch_folder folder;
    random_text random;
    const std::vector<std::string> lines{"a\n", "b\n", "c\r\n", "\n", "d", "1\n2\n3\n4\n5\n6\n7\n"};
    std::vector<std::string> wanted;
    std::string patch;
    for (int round = 0; round < 200; ++round) {
        const std::size_t size = round == 0 ? 20000 : 12;
        const std::string before = random.sequence_of(lines, size);
        wanted.push_back(random.sequence_of(lines, size));
        folder.write(std::to_string(round), before);
        if (before != wanted.back())
            patch +=
                fmt::format("--- a/{0}\n+++ b/{0}\n{1}", round, diff_hunks(before, wanted.back()));
    }
    git(folder, {"apply", "--whitespace=nowarn", folder.write("patch", patch)});
    for (std::size_t round = 0; round < wanted.size(); ++round)
        BOOST_TEST_REQUIRE(folder.read(std::to_string(round)) == wanted[round]);
    BOOST_TEST(diff_hunks("1\n2\n3\n4\n5\n6\n", "1\n2\n3\n4\nx\n6\n") ==
               "@@ -2,5 +2,5 @@\n 2\n 3\n 4\n-5\n+x\n 6\n");
}
