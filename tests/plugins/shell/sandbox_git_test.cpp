// What git can do in the sandbox, tried on repositories that the test makes.
#include "shell_site.hpp"

using namespace belay;
using namespace belay::test;
namespace fs = std::filesystem;

namespace {

constexpr const char* new_repository =
    "git init -q; git config user.name Test; git config user.email test@example.test;"
    "git commit -q --allow-empty -m first;";

} // namespace

BOOST_FIXTURE_TEST_SUITE(sandbox_git, shell_site)

BOOST_AUTO_TEST_CASE(protected_files_cannot_be_written_replaced_or_moved) {
    BOOST_REQUIRE(outside(fmt::format("{0} rm -r .git/hooks; mkdir -p libs/a; (cd libs/a; {0});"
                                      "git worktree add -q tree",
                                      new_repository)) == 0);
    const std::string config = read("workspace/.git/config");
    for (const char* command :
         {"echo x >> .git/config", "git config core.pager x", "rm -f .git/config",
          "touch new; mv -f new .git/config", "ln .git/config alias", "mv .git old",
          "mkdir -p .git/hooks; touch .git/hooks/pre-commit", "mv .git/hooks old",
          "echo x >> libs/a/.git/config", "mv libs old", "mv libs/a old", "echo x > tree/.git",
          "echo x > .git/worktrees/tree/commondir"})
        BOOST_TEST(call("bash", input(command)).exit_code == 1, command);
    BOOST_TEST(read("workspace/.git/config") == config);
    BOOST_TEST(fs::is_empty(path("workspace/.git/hooks")));

    BOOST_TEST(bash("echo x > a; git add a; git mv a libs/b; git commit -qm second;"
                    "git log -1 --format=%s --name-only") == "second\n\nlibs/b\n");
}

BOOST_AUTO_TEST_CASE(new_protected_files_are_undone_after_the_command) {
    BOOST_TEST(contains(bash("mkdir elsewhere; ln -s elsewhere .git"), ".git.refused-1"));
    BOOST_REQUIRE(outside(fmt::format("{} mv .git/hooks ours; ln -s ../ours .git/hooks",
                                      new_repository)) == 0);
    const std::string output =
        bash("echo ../elsewhere > .git/commondir; ln -sfn ../elsewhere .git/hooks; chmod 500 .git");
    BOOST_TEST(contains(output, ".git/commondir is protected"));
    BOOST_TEST(!has("workspace/.git/commondir"));
    BOOST_TEST(read("workspace/.git/commondir.refused-1") == "../elsewhere\n");
    BOOST_TEST(fs::read_symlink(path("workspace/.git/hooks")) == "../ours");
}

BOOST_AUTO_TEST_CASE(reading_a_repository_runs_no_monitor_and_takes_no_lock) {
    BOOST_REQUIRE(outside(fmt::format("{} touch a; git add a; touch -d 2001-01-01 a;"
                                      "git config core.fsmonitor 'echo MONITOR >&2; false'",
                                      new_repository)) == 0);
    const std::string index = read("workspace/.git/index");
    configure({{"sandbox", "off"}}, true);
    BOOST_TEST(bash("git status --short") == "A  a\n");
    BOOST_TEST((read("workspace/.git/index") == index));
    configure({});
    BOOST_TEST(contains(bash("git status --short"), "MONITOR"));
}

BOOST_AUTO_TEST_CASE(git_works_in_a_worktree_and_a_subfolder_and_with_a_tracked_env_file) {
    BOOST_REQUIRE(
        outside(fmt::format(
            "{} mkdir -p app/plans; echo 1 | tee top app/a app/.env app/plans/b; git add .;"
            "git commit -qm second; git worktree add -q ../tree",
            new_repository)) == 0);
    more_plugins = R"({"use": "workspace_guard", "config": {"deny": ["plans/"]}})";
    for (const char* folder : {"workspace/app", "tree", "tree/app"}) {
        workspace = folder;
        configure({});
        BOOST_TEST(bash("exec 2>/dev/null; echo x >> a; git add -A; git commit -qm third;"
                        "git ls-tree -r --full-tree HEAD | grep -c 'top\\|env\\|plans'") == "3\n");
        BOOST_TEST(contains(bash("git config core.pager x"), "config is protected"));
        configure({}, true);
        BOOST_TEST(bash("git status -s 2>/dev/null; git diff; git log -1 --format=%s") ==
                   "third\n");
    }

    write("other/.git", "gitdir: ../workspace/.git");
    workspace = "other";
    configure({});
    BOOST_TEST(call("bash", input("touch ../workspace/.git/new")).exit_code == 1);
}

BOOST_AUTO_TEST_CASE(a_read_in_a_subfolder_heeds_the_ignore_files_above_it) {
    BOOST_REQUIRE(outside(fmt::format(R"({} mkdir -p a/b/app; echo '*.o' > .gitignore
        echo '*.log' > a/.gitignore; echo words > top; ln -s ../../top a/b/.gitignore
        touch a/b/app/kept; git add .; git commit -qm second; cd a/b/app; touch x.o x.log new)",
                                      new_repository)) == 0);
    workspace = "workspace/a/b/app";
    configure({}, true);
    BOOST_TEST(bash("git status -s 2>/dev/null") == "?? new\n");
    BOOST_TEST(lacks(bash("cat ../.gitignore ../../../top"), "words"));
}

BOOST_AUTO_TEST_CASE(git_init_leaves_a_whole_repository_unless_it_would_run_code) {
    BOOST_TEST(bash(std::string(new_repository) + "git remote add origin ../x") == "(no output)");
    BOOST_TEST(outside("git remote | grep -x origin; test -d .git/hooks; rm -rf .git") == 0);
    const std::string output =
        bash("git init -q; git remote add origin ../x; git config alias.x '!true';"
             "mkdir -p .git/hooks; :> .git/hooks/update");
    BOOST_TEST((contains(output, "config.refused-1") && contains(output, "hooks.refused-1")));
    BOOST_TEST(outside("git remote | grep -x origin && ! git config alias.x") == 0);
}

BOOST_AUTO_TEST_CASE(git_in_a_subfolder_refuses_commands_that_write_outside_it) {
    BOOST_REQUIRE(outside(fmt::format(R"({} mkdir app; echo 1 | tee top app/a; git add .
        git commit -qm second; git config alias.co checkout; git branch start; git switch -qc other
        echo 2 | tee top app/a; git commit -qam third; git switch -q start)",
                                      new_repository)) == 0);
    workspace = "workspace/app";
    configure({});
    for (const char* command :
         {"git switch other", "git checkout -b new other", "git checkout -", "git co other",
          "git -C .. merge other", "sh -c 'git rebase other'", "git pull . other", "git stash",
          "echo other | xargs git cherry-pick", "git reset --hard other",
          "$(command -v git) switch other", "env -i git switch other",
          "PATH=/usr/bin:/bin git switch other", "$(git --exec-path)/git switch other",
          "$(git --exec-path)/git-switch other", "git -c 'alias.x=!git switch other' x",
          "ln -s $(command -v git) /tmp/vcs; /tmp/vcs switch other"})
        BOOST_TEST(contains(bash(command), "open the whole repository"), command);
    bash("git -c help.autocorrect=immediate swich other");
    BOOST_TEST(bash("git status -sb; cat a") == "## start\n1\n");

    BOOST_TEST(bash("git switch -qc new && echo 3 > a && git commit -qam fourth && echo 4 > a &&"
                    "git checkout -q a && cat a && git switch -q start && cat a") == "3\n1\n");
    BOOST_TEST(bash(fmt::format("mkdir /tmp/own; cd /tmp/own; {} git merge HEAD",
                                new_repository)) == "Already up to date.\n");
    BOOST_TEST(bash("git clone -q --no-local .. /tmp/copy && cat /tmp/copy/top") == "1\n");

    configure(listing("writable", path("workspace")));
    BOOST_TEST(bash("git switch -q other; cat ../top") == "2\n");
}

BOOST_AUTO_TEST_CASE(git_refuses_to_check_out_another_version_of_a_protected_file) {
    BOOST_REQUIRE(outside(fmt::format(R"({} mkdir hooks; echo 1 | tee a hooks/x; git add .
        git commit -qm second; git branch start; git switch -qc plain; echo 2 > a
        git commit -qam third; git switch -qc other; echo 2 > hooks/x; git commit -qam fourth
        git update-ref refs/remotes/origin/far other; git switch -q start
        git config core.hooksPath hooks)",
                                      new_repository)) == 0);
    for (const char* command :
         {"git switch other", "git checkout far", "git merge --ff-only other", "git rebase other",
          "git cherry-pick plain..other", "git reset --hard other", "git pull . other"})
        BOOST_TEST(contains(bash(command), "was not run: it could change protected"), command);
    BOOST_REQUIRE(outside("git update-index --split-index") == 0);
    BOOST_TEST(contains(bash("git switch other"), "was not run"));
    BOOST_TEST(bash("git pull -q . plain && echo 3 > a && git stash -q && git switch -qc new &&"
                    "git stash pop -q && git status -sb") == "## new\n M a\n");
}

BOOST_AUTO_TEST_CASE(a_commit_leaves_hidden_files_as_they_are) {
    workspace = "home";
    const char* files = ".ssh/config .kube/cache/a .kube/b .kube/shown plans/a plans/shown";
    BOOST_REQUIRE(outside(fmt::format("{} mkdir -p .ssh .kube/cache plans app; echo .cache > "
                                      ".gitignore; echo 1 | tee app/a {} .netrc notes; git add .;"
                                      "git commit -qm second; git tag before",
                                      new_repository, files)) == 0);
    more_plugins = R"({"use": "workspace_guard", "config": {"deny": ["plans/", "notes"]}})";
    json::object config = listing("expose", "~/.kube/shown");
    config["expose"].as_array().emplace_back("~/plans/shown");
    for (const char* folder : {"home", "home/app"}) {
        workspace = folder;
        configure(config);
        BOOST_TEST(bash("exec 2>/dev/null; cd ~; echo x >> app/a; git commit -qam all; git add -A;"
                        "git add -A --ignore-errors; git add app; git commit -qm each;"
                        "cat .kube/shown .kube/b; git diff --name-only before HEAD") ==
                   "1\napp/a\n");
    }
}

BOOST_AUTO_TEST_CASE(a_read_runs_none_of_a_repositorys_drivers) {
    BOOST_REQUIRE(outside(fmt::format(R"(mkdir inner; cd inner; {}
        echo old > a; git add a; git commit -qm second; echo new > a
        echo 'a diff=x filter=x' > .gitattributes
        git config diff.x.textconv 'echo DRIVER >&2; cat'
        echo '[filter "x"] CLEAN = "echo DRIVER >&2; cat"' > .git/more
        git config include.path more; git config filter.x.required true
        git config diff.external 'echo DRIVER')",
                                      new_repository)) == 0);
    const char* command = "cd inner; git diff; git log -p";
    BOOST_TEST(contains(bash(command), "DRIVER"));
    configure({}, true);
    const std::string output = bash(command);
    BOOST_TEST((contains(output, "+new") && lacks(output, "DRIVER")), output);
}

BOOST_AUTO_TEST_CASE(the_research_deployment_reads_a_repository_without_approval_or_network) {
    BOOST_REQUIRE(outside(fmt::format("{} echo needle > a; git add a; git commit -qm second",
                                      new_repository)) == 0);
    env["BELAY_MANIFEST"] = "research";
    const auto results =
        run({calls("grep", R"({"pattern": "needle"})"), calls("read_file", R"({"file_path": "a"})"),
             calls("bash", input("git log -p | head -20; git blame a; wc -l *")), says("done")})
            .events("tool_result");
    BOOST_TEST(results.size() == 3U);
    for (const json::object& result : results)
        BOOST_TEST((!field_or(result, "is_error", true) &&
                    contains(text_field(result, "content"), "needle")));

    const json::object ruling = explain("bash", input("git ls-remote")).event("tool_decision");
    BOOST_TEST(has_fields(ruling, R"({"risk": "read", "decision": "deny"})"));
    BOOST_TEST(contains(text_field(ruling, "reason"), R"("network": true)"));
}

BOOST_AUTO_TEST_CASE(a_read_prints_no_past_version_of_a_private_file) {
    BOOST_REQUIRE(outside(fmt::format(R"({} mkdir -p app/plans app/.aws; cd app
        echo made-up | tee .env prod.env .aws/credentials plans/a 'my notes' ../.pgpass
        echo plain | tee a .env.example; git add -A; git commit -qm second
        git rm -q prod.env; git commit -qm third)",
                                      new_repository)) == 0);
    workspace = "workspace/app";
    more_plugins = R"({"use": "workspace_guard", "config": {"deny": ["/plans/", "my notes"]}})";
    configure({}, true);
    for (const char* command : {"git log -p", "git show HEAD~ HEAD", "git grep . HEAD~ -- :/",
                                "git archive HEAD~ | tar xO", "git diff HEAD~2"}) {
        const std::string output = bash(command);
        BOOST_TEST((contains(output, "plain") && lacks(output, "made-up")),
                   command << ": " << output);
    }
    BOOST_TEST(bash("git log -p 2>/dev/null | grep -c plain") == "2\n");
}

BOOST_AUTO_TEST_CASE(a_read_with_no_network_gets_no_remotes_password) {
    BOOST_REQUIRE(outside("git init -q; git remote add origin https://me:made-up1@a.test/b") == 0);
    configure({{"network", false}}, true);
    const std::string output = bash("git remote get-url origin");
    BOOST_TEST((contains(output, "@a.test/b") && lacks(output, "made-up")), output);
}

BOOST_AUTO_TEST_CASE(a_reads_index_is_valid_and_shows_an_edit_made_right_after_a_commit) {
    configure({}, true);
    for (const char* format : {"sha1", "sha256"}) {
        BOOST_REQUIRE(outside(fmt::format(R"(rm -rf .git; export GIT_DEFAULT_HASH={}; {}
            git config core.trustctime false; echo 1 | tee .env edited same
            touch -d 2001-01-01 edited same; git add .; git commit -qm second
            echo 2 > edited; touch -d 2001-01-01 edited .git/index)",
                                          format, new_repository)) == 0);
        BOOST_TEST(bash("git fsck && git diff-files --name-only") == "edited\n");
    }
}

BOOST_AUTO_TEST_CASE(a_read_is_told_of_changes_that_git_cannot_see) {
    BOOST_REQUIRE(outside(fmt::format(R"({} mkdir app; echo 1 | tee top app/a app/.env
        ln -s top link; git add .; git commit -qm second
        touch -h -d 2001-01-01 top link app/.env)",
                                      new_repository)) == 0);
    workspace = "workspace/app";
    configure({}, true);
    BOOST_TEST(bash("git status -s") == "(no output)");
    write("workspace/top", "2\n");
    BOOST_TEST(contains(bash("git diff"), "../top has changed"));
    write("workspace/app/.env", "2\n");
    BOOST_TEST(contains(bash("git status"), " .env has changed"));
    BOOST_TEST(lacks(bash("git log"), "has changed"));
}

BOOST_AUTO_TEST_CASE(git_neither_adds_nor_stashes_an_untracked_credential_file) {
    write("workspace/.npmrc", "//a.test/:_authToken=made-up\n");
    write("workspace/a [b]/.env", "made-up");
    for (const char* setup : {"rm -r .git/info", "printf '*.o' > .git/info/exclude; touch x.o"}) {
        BOOST_REQUIRE(outside(fmt::format("rm -rf .git; {} {}", new_repository, setup)) == 0);
        BOOST_TEST(bash("touch new; git stash -qu && git stash pop >/dev/null && git add -A &&"
                        "git ls-files") == "new\n");
        BOOST_TEST(lacks(read("workspace/.git/info/exclude"), "npmrc"));
    }
}

BOOST_AUTO_TEST_CASE(a_repositorys_attributes_do_not_open_a_private_file) {
    BOOST_REQUIRE(outside(fmt::format(R"({} echo made-up > .env.local; echo plain | tee a b
        echo '* text=auto diff' > .gitattributes; git add .; git commit -qm second)",
                                      new_repository)) == 0);
    configure({}, true);
    for (const auto& [setup, shown] : {std::pair("true", "+plain\n+plain\n"),
                                       {"printf 'b -diff' > .git/info/attributes", "+plain\n"},
                                       {"rm -r .git/info", "+plain\n+plain\n"}}) {
        BOOST_REQUIRE(outside(setup) == 0);
        BOOST_TEST(bash("git log -p | grep 'plain\\|made-up'") == shown, setup);
    }
    BOOST_TEST(!has("workspace/.git/info"));
}

BOOST_AUTO_TEST_CASE(git_prunes_no_worktree_that_is_only_hidden) {
    BOOST_REQUIRE(outside(fmt::format(R"({} git worktree add -q ../live; git worktree add -q ../gone
        git worktree add -q ../home/.ssh/private; git worktree add -q denied/inner; rm -r ../gone)",
                                      new_repository)) == 0);
    configure({}, true);
    BOOST_TEST(bash("git worktree list | grep -c prunable") == "1\n");
    more_plugins = R"({"use": "workspace_guard", "config": {"deny": ["denied/"]}})";
    configure({});
    BOOST_TEST(contains(bash("git worktree prune -v"), "Removing worktrees/gone"));
    for (const char* tree : {"../live", "../home/.ssh/private", "denied/inner"})
        BOOST_TEST(outside(fmt::format("git -C {} symbolic-ref HEAD", tree)) == 0, tree);
}

BOOST_AUTO_TEST_CASE(git_refuses_only_what_would_change_a_protected_file) {
    BOOST_REQUIRE(outside(fmt::format(R"({} mkdir hooks; echo 1 | tee a hooks/x; git add .
        git commit -qm second; git branch start
        for name in b c d; do
            git switch -qc $name start; touch $name; git add $name; git commit -qm $name
        done
        git switch -q start; echo 2 > hooks/x; git commit -qam hook; git tag hook
        git config core.hooksPath hooks; git config pull.rebase false)",
                                      new_repository)) == 0);
    for (const char* command : {"git cherry-pick b", "git revert b", "git merge c",
                                "git revert -m 1 HEAD", "git pull . d"})
        BOOST_TEST(call("bash", input(command)).exit_code == 0, command);
    BOOST_TEST(contains(bash("git revert hook"), "was not run"));

    BOOST_REQUIRE(outside("echo 3 | tee a hooks/x") == 0);
    for (const char* command :
         {"git stash", "git stash -um a", "git stash save a", "git stash -- ."})
        BOOST_TEST(contains(bash(command), "was not run"), command);
    BOOST_TEST(bash("cat a; git stash push -q a && git stash pop -q && cat a") == "3\n3\n");
}

BOOST_AUTO_TEST_CASE(an_npmrc_with_no_credential_has_a_diff_without_its_past_ones) {
    write("workspace/.npmrc",
          "//a.test/:_authToken = made-up\nregistry=https://me:made-up@a.test\n");
    BOOST_REQUIRE(
        outside(fmt::format("{} git add .; git commit -qm second; echo fund=false > .npmrc",
                            new_repository)) == 0);
    configure({}, true);
    BOOST_TEST(contains(bash("git diff"), "+fund=false"));
    const std::string output = bash("git diff; git log -p; git diff-files -p; git grep . HEAD");
    BOOST_TEST(lacks(output, "made-up"), output);
}

BOOST_AUTO_TEST_SUITE_END()
