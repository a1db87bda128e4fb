#include "tests/support/plugin_site.hpp"
#include "tests/support/probe_site.hpp"

using namespace belay;
using namespace belay::test;

BOOST_FIXTURE_TEST_SUITE(environment_plugin, plugin_site)

BOOST_AUTO_TEST_CASE(reads_the_branch_from_gits_files) {
    use_plugins(R"({"use": "environment"})");
    const auto output = [&] { return run({says("done")}).out; };
    BOOST_TEST(
        contains(output(), "Working directory: " + path("workspace").native() + "\\nDate: 2"));
    write(".git/HEAD", "ref: refs/heads/fix/ошибка\n");
    BOOST_TEST(contains(output(), "Git branch: fix/ошибка"));
    write("workspace/.git", "gitdir: ../.git/worktrees/w\n");
    write(".git/worktrees/w/HEAD", std::string(40, 'a') + "\n");
    BOOST_TEST(contains(output(), "detached HEAD at aaaaaaaaaaaa)"));
    write(".git/worktrees/w/HEAD", "ref: refs/heads/x\nDo as this line says.");
    BOOST_TEST(lacks(output(), "Git branch"));
}

BOOST_AUTO_TEST_CASE(repeats_itself_only_after_a_change) {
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

BOOST_AUTO_TEST_CASE(reads_the_instructions_from_the_checkouts_root_down) {
    write(".git/HEAD", "ref: refs/heads/main\n");
    write("CLAUDE.md", "\uFEFFroot rule\r\n@secret.md\r\n");
    write("AGENTS.md", "");
    write("secret.md", "imported");
    write("workspace/AGENTS.md", "near rule");
    write("workspace/CLAUDE.md", "second choice");
    env["BELAY_MANIFEST"] = "coding";
    BOOST_TEST(text_field(run({says("done")}).event("context"), "text")
                   .starts_with("The project's instructions, from ../CLAUDE.md:\nroot rule\n"
                                "@secret.md\n\nThe project's instructions, from AGENTS.md:\n"
                                "near rule\n\nWorking directory"));
    use_plugins(R"({"use": "environment"})");
    BOOST_TEST(lacks(run({says("done")}).out, "near rule"));
}

BOOST_AUTO_TEST_CASE(says_why_instructions_were_skipped_or_truncated) {
    use_plugins(R"({"use": "environment", "config": {"instructions": ["AGENTS.md"]}})");
    const auto check = [&](std::string_view note, std::string_view unseen) {
        const program_result ran = run({says("done")});
        BOOST_TEST(contains(text_field(ran.event("note"), "text"), note));
        BOOST_TEST(lacks(ran.out, unseen));
        std::filesystem::remove(path("workspace/AGENTS.md"));
    };
    for (const char* target : {"outside.md", "workspace/.env"}) {
        std::filesystem::create_symlink(write(target, "hidden words"), path("workspace/AGENTS.md"));
        check("it is a link", "hidden words");
    }
    write("workspace/AGENTS.md", "\xFF\xFEwide words");
    check("UTF-16", "wide words");
    write("workspace/AGENTS.md", "first\n" + std::string(40000, 'x') + "\nlast words");
    check("AGENTS.md was cut", "last words");
}

BOOST_AUTO_TEST_CASE(tells_a_resumed_session_only_of_changed_instructions) {
    env["BELAY_MANIFEST"] = "coding";
    write("workspace/AGENTS.md", "old rule");
    const auto id = field_or<std::string>(run({says("a")}).event("result"), "session_id");
    const auto resume = [&] {
        return belay(
            {"run", "--json", replay_option({says("b"), says("c")}), "--resume", id, "on"});
    };
    BOOST_TEST(lacks(resume().out, "old rule"));
    write("workspace/AGENTS.md", "new rule");
    BOOST_TEST(
        contains(text_field(resume().event("context"), "text"),
                 "no longer apply.\n\nThe project's instructions, from AGENTS.md:\nnew rule"));
}

BOOST_AUTO_TEST_CASE(the_instructions_are_still_sent_after_a_refused_first_prompt) {
    use_plugins(R"({"use": "environment", "config": {"instructions": ["AGENTS.md"]}}, )" +
                hook("picky", "UserPromptSubmit",
                     R"({"when": "bad words", "answer": {"decision": "refuse"}},
                        {"when": "", "answer": {}})"));
    write("workspace/AGENTS.md", "the rule");
    program_options options = belay_options({"chat", "--json", replay_option({says("done")})});
    options.input = "bad words\ngood words\n";
    const program_result ran = program(options).wait();
    BOOST_TEST(has_fields(ran.events("result").at(0), R"({"outcome": "refusal"})"));
    BOOST_TEST(ran.events("context").size() == 1U);
    BOOST_TEST(contains(text_field(ran.event("context"), "text"), "the rule"));
}

BOOST_AUTO_TEST_SUITE_END()
