#include "sandbox/boundaries.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

using namespace belay;
using namespace belay::test;

BOOST_FIXTURE_TEST_SUITE(boundaries, scratch_folder)

BOOST_AUTO_TEST_CASE(what_makes_git_run_code_is_protected) {
    write("repo/.git/config", "\xEF\xBB\xBF[include]\r\n\tpath = ../app/shared.cfg # ours\r\n");
    write("repo/app/shared.cfg", "[Core] HooksPath = \"app/my hooks\"");
    write("repo/.git/hooks/README", "");
    std::filesystem::create_symlink("../../app/lint.sh", path("repo/.git/hooks/pre-commit"));
    const sandbox::boundaries limits = sandbox::default_boundaries(path("repo/app"), path("state"));

    for (const char* name : {"repo/.git/config", "repo/.git/hooks/new", "repo/app/.git",
                             "repo/app/sub/.GIT/config", "repo/app/shared.cfg", "repo/app/lint.sh",
                             "repo/app/my hooks/pre-push", "state/sessions/a.jsonl"})
        BOOST_TEST(sandbox::is_protected(limits, path(name)), name);
    for (const char* name : {"repo/app/.gitignore", "repo/app/.github/ci.yml", "repo/app/config",
                             "repo/app/hooks/use.js", "statement"})
        BOOST_TEST(!sandbox::is_protected(limits, path(name)), name);
}

BOOST_AUTO_TEST_CASE(the_repository_behind_a_dot_git_file_is_protected) {
    write("tree/.git", "gitdir: ../store/worktrees/tree\n");
    write("store/worktrees/tree/commondir", "../..\n");
    write("store/modules/libs/a/HEAD", "");
    const sandbox::boundaries limits = sandbox::default_boundaries(path("tree"), path("state"));
    for (const char* name : {"store/config", "store/hooks/x", "store/worktrees/tree/commondir",
                             "store/worktrees/tree/config.worktree", "store/modules/libs/a/config"})
        BOOST_TEST(sandbox::is_protected(limits, path(name)), name);
}

BOOST_AUTO_TEST_SUITE_END()
