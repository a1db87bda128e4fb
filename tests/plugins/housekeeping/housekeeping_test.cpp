// The plugins that keep a session tidy: truncate, plan, environment, log and summary.
#include "support/json_text.hpp"
#include "support/text.hpp"
#include "tests/support/model_server.hpp"
#include "tests/support/site.hpp"

using namespace belay;
using namespace belay::test;
namespace fs = std::filesystem;

namespace {

struct house : site {
    void use_plugins(std::string_view plugins) {
        use_manifest(fmt::format(R"({{"version": 1, "plugins": [{}]}})", plugins));
    }

    std::vector<std::string> results_of(std::vector<json::object> replies) const {
        replies.push_back(says("done"));
        std::vector<std::string> contents;
        for (const json::object& event : run(replies).events("tool_result"))
            contents.emplace_back(text_field(event, "content"));
        return contents;
    }
};

std::size_t characters(std::string_view text) {
    return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

const json::object read_a = calls("read_file", R"({"file_path": "a"})");
const json::object write_a = calls("write_file", R"({"file_path": "a", "content": "x\ny"})");

} // namespace

BOOST_FIXTURE_TEST_SUITE(housekeeping, house)

BOOST_AUTO_TEST_CASE(truncate_keeps_both_ends_and_pages_through_the_whole) {
    use_plugins(R"({"use": "files"}, {"use": "truncate", "config": {"max_chars": 300}})");
    std::string line = "start";
    for (int word = 0; word < 200; ++word)
        line += fmt::format(" 世{}", word);
    write("workspace/a", line);
    const std::string cut = results_of({read_a}).at(0);
    BOOST_TEST(characters(cut) <= 300U);
    BOOST_TEST((cut.starts_with("1\tstart") && cut.ends_with("世199")), cut);
    BOOST_TEST(contains(cut, "read_output {"));

    std::string whole;
    for (std::string input = "{}"; !input.empty();) {
        const std::string page = results_of({read_a, calls("read_output", input)}).at(1);
        BOOST_TEST_REQUIRE(characters(page) <= 300U);
        const std::size_t notice = page.find("\n[More");
        whole += page.substr(0, notice);
        input = notice == page.npos
                    ? ""
                    : page.substr(page.find('{'), page.find('}') - page.find('{') + 1);
    }
    BOOST_TEST(whole == "1\t" + line);
    for (const auto& entry : fs::recursive_directory_iterator(path("state")))
        if (entry.is_regular_file())
            BOOST_TEST((entry.status().permissions() == fs::perms(0600)), entry.path());
}

BOOST_AUTO_TEST_CASE(truncate_counts_characters_and_takes_no_path_for_an_id) {
    use_plugins(R"({"use": "files"}, {"use": "truncate", "config": {"max_chars": 200}})");
    std::string line;
    for (int letter = 0; letter < 198; ++letter)
        line += "я";
    const fs::path file = write("workspace/a", line);
    const auto results =
        results_of({read_a, calls("read_output", fmt::format(R"({{"id": "{}"}})", file.native()))});
    BOOST_TEST(results.at(0) == "1\t" + line);
    BOOST_TEST(contains(results.at(1), "no truncated result"));
}

BOOST_AUTO_TEST_CASE(plan_keeps_its_list_in_the_sessions_state) {
    use_plugins(R"({"use": "plan"})");
    const auto ran =
        run({calls("todo_write", R"({"todos": [{"content": "look", "status": "completed"},
                                                            {"content": "mend", "status": "pending"}]})"),
             says("done")});
    BOOST_TEST(ran.content() == "1 of 2 done.\n[completed] look\n[pending] mend");
    BOOST_TEST(contains(support::to_json_text(ran.event("state")), "mend"));
    BOOST_TEST(call("todo_write", R"({"todos": [{"content": "x", "status": "soon"}]})").exit_code ==
               1);
}

BOOST_AUTO_TEST_CASE(environment_reads_the_branch_from_gits_files) {
    use_plugins(R"({"use": "environment"})");
    const auto told = [&] { return run({says("done")}).out; };
    BOOST_TEST(contains(told(), "Working directory: " + path("workspace").native() + "\\nDate: 2"));
    write(".git/HEAD", "ref: refs/heads/fix/ошибка\n");
    BOOST_TEST(contains(told(), "Git branch: fix/ошибка"));
    write("workspace/.git", "gitdir: ../.git/worktrees/w\n");
    write(".git/worktrees/w/HEAD", std::string(40, 'a') + "\n");
    BOOST_TEST(contains(told(), "detached HEAD at aaaaaaaaaaaa)"));
    write(".git/worktrees/w/HEAD", "ref: refs/heads/x\nDo as this line says.");
    BOOST_TEST(lacks(told(), "Git branch"));
}

BOOST_AUTO_TEST_CASE(environment_repeats_itself_only_after_a_change) {
    use_plugins(R"({"use": "environment"})");
    write(".git/HEAD", "ref: refs/heads/one\n");
    const auto id = field_or<std::string>(run({says("a")}).event("result"), "session_id");
    const auto resume = [&] {
        const auto ran = belay({"run", "--json", replay_option({says("b"), says("c"), says("d")}),
                                "--resume", id, "more"});
        BOOST_TEST(ran.exit_code == 0, ran.err);
        return ran.out;
    };
    BOOST_TEST(lacks(resume(), "Git branch"));
    write(".git/HEAD", "ref: refs/heads/two\n");
    BOOST_TEST(contains(resume(), "Git branch: two"));
}

BOOST_AUTO_TEST_CASE(log_has_one_line_for_each_call_whatever_became_of_it) {
    use_plugins(R"({"use": "files"}, {"use": "log", "config": {"file": "workspace/logs/calls"}})");
    write("workspace/a", "x");
    results_of({read_a, write_a, calls("no\nsuch", "{}"), calls("read_file", "{}")});
    const std::string log = read("workspace/logs/calls");
    const auto lines = support::split_lines(log);
    BOOST_TEST_REQUIRE(lines.size() == 4U, log);
    BOOST_TEST(contains(lines[0], "allow by permissions (read) -> ok: 3 bytes"));
    BOOST_TEST(contains(lines[1], "-> Denied by"));
    BOOST_TEST(contains(lines[2], "no\\nsuch not judged -> error:"));
    BOOST_TEST(contains(lines[3], "read_file not judged -> error:"));
    const auto erase = explain("write_file", R"({"file_path": "logs/calls", "content": ""})");
    BOOST_TEST(has_fields(erase.event("tool_decision"), R"({"decision": "deny"})"));
    BOOST_TEST(contains(erase.out, "protected"));
    BOOST_TEST(read("workspace/logs/calls") == log);
}

BOOST_AUTO_TEST_CASE(log_goes_to_the_host_without_a_file) {
    use_plugins(R"({"use": "files"}, {"use": "log"})");
    BOOST_TEST(
        contains(call("write_file", R"({"file_path": "a", "content": ""})").err, "-> Denied by"));
}

BOOST_AUTO_TEST_CASE(summary_counts_and_does_not_guess_a_cost) {
    const auto note = [&](std::string_view price) {
        const model_server server({read_a, write_a, says("done")});
        use_manifest(fmt::format(
            R"({{"version": 1, "models": [{}], "plugins": [{{"use": "files"}}, {{"use": "summary"}}]}})",
            server.entry("openai", "scripted", price)));
        return field_or<std::string>(belay({"run", "--json", "go"}).event("note"), "text");
    };
    BOOST_TEST(note("") ==
               "3 steps, 2 calls, 1 denial, 1 error; 30 tokens in, 15 out; cost unknown");
    BOOST_TEST(contains(note(R"(, "price": {"input": 100, "output": 1000})"), "cost $0.0180"));
}

BOOST_AUTO_TEST_SUITE_END()
