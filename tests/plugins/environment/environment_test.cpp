#include "tests/support/plugin_site.hpp"

using namespace belay;
using namespace belay::test;

BOOST_FIXTURE_TEST_SUITE(environment_plugin, plugin_site)

BOOST_AUTO_TEST_CASE(reads_the_branch_from_gits_files) {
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

BOOST_AUTO_TEST_SUITE_END()
