// Claude Code's tools have no sandbox, so the hook has to see which files they would read. The
// commands are only judged.
#include "hook_site.hpp"

#include <filesystem>

namespace belay::test {
namespace {

struct project_site : hook_site {
    project_site() {
        use_plugins(R"({"use": "shell_guard"}, {"use": "workspace_guard"})",
                    R"("permissions": {"write": "allow", "unknown": "allow"})");
        for (const char* name : {".env", ".env.example", "a.md", "src/a.py", "deploy/prod.env"})
            write(std::string("workspace/") + name, "KEY=made-up\n");
        write("workspace/.gitignore", ".env\nprod.env\n");
        write("home/.ssh/work", "made-up");
        std::filesystem::create_symlink("../.env", path("workspace/src/settings"));
        git("init -q && git add -A");
    }

    void git(const std::string& words) const {
        BOOST_REQUIRE(
            program({{"/bin/sh", "-c", "git " + words}, path("workspace"), env}).wait().exit_code ==
            0);
    }

    void expect(std::string_view wanted, std::initializer_list<const char*> commands) const {
        for (const char* command : commands)
            BOOST_TEST(decision("Bash", json::serialize(json::object{{"command", command}})) ==
                           wanted,
                       command);
    }
};

BOOST_FIXTURE_TEST_SUITE(private_reads, project_site)

BOOST_AUTO_TEST_CASE(a_search_asks_if_it_reaches_a_private_file) {
    expect("ask", {"grep -r KEY .", "grep -rn KEY", "grep -d recurse KEY .", "grep -R KEY src",
                   "grep -r KEY deploy", "grep -r --include='*.env' KEY .", "grep -r KEY src/..",
                   "grep -r --exclude=a --include='*.py' KEY .", "grep -r --label x KEY",
                   "rg -uu KEY", "rg -g '*' KEY", "diff -rN src .", "tar cf - . | tar xO",
                   "git grep --no-index KEY", "sudo grep -r KEY .", "grep -r KEY \"$PWD\"",
                   "grep -r KEY ../home", "(cd src); grep -r KEY ."});
    expect("", {"grep -rn KEY src", "grep -rn --include='*.py' KEY .", "cd src && grep -r KEY .",
                "grep -r --exclude='*.env' KEY .",
                "grep -r --exclude-dir=deploy --exclude=.env KEY", "grep KEY a.md", "rg KEY",
                "rg --hidden KEY", "rg -g '*.{py,md}' KEY", "ls -R", "git grep KEY", "git log -p",
                "git diff", "diff <(ls) <(ls src)", "ssh web grep -r KEY ."});
    std::filesystem::remove(path("workspace/.env"));
    std::filesystem::remove(path("workspace/deploy/prod.env"));
    expect("", {"grep -r KEY .", "cat $(ls -A)"});
}

BOOST_AUTO_TEST_CASE(so_do_names_globs_links_and_computed_names) {
    expect("ask",
           {"cat .env", "cat ~/.ssh/work", "cat $HOME/.ssh/*", "head deploy/*", "cat */*v",
            "cat src/settings", "cat < src/set*", "dd if=.env", "cat **/.e?v",
            "shopt -s dotglob; cat *", "for f in deploy/*; do cat \"$f\"; done", "cat $(ls -A)",
            "find . -type f -exec cat {} +", "find . | xargs grep KEY",
            "find . -name '*.py' -o -type f | xargs cat", "find . ! -name '*.py' | xargs cat",
            "ls -A | while read f; do cat \"$f\"; done"});
    expect("", {"cat *", "cat .env.example", "wc -l deploy/*", "cat **/*.py", "tail \"$LOG_FILE\"",
                "for f in *.md; do cat \"$f\"; done", "find . -name '*.py' -exec cat {} +",
                "find . -name '*.py' -o -name '*.md' | xargs grep KEY", "cat \"$(date +%F)\".log",
                "git ls-files | xargs grep KEY", "kubectl logs \"$(cat a.md)\"", "echo $(ls -A)"});
}

BOOST_AUTO_TEST_CASE(git_reaches_what_it_tracks) {
    git("add -f deploy/prod.env");
    expect("ask", {"git grep KEY", "git log -p", "git show HEAD", "git -C src diff HEAD~"});
    expect("",
           {"git log", "git show --stat", "git grep KEY src", "git diff -- a.md", "git status"});
    expect("ask", {"git status -vv", "git status --verbose"});
}

BOOST_AUTO_TEST_CASE(pathspecs_narrow_what_git_reaches) {
    expect("", {"git diff $(git merge-base main HEAD)"});
    git("add -f deploy/prod.env");
    expect("", {"git diff -- . ':!deploy/prod.env'", "git diff ':^deploy'",
                "git log -p -- ':(exclude)*.env'", "git diff HEAD~1 -- '*.js'",
                "git diff $(git merge-base main HEAD) -- src"});
    expect("ask",
           {"git diff -- . ':!prod.env'", "git diff -- src '*v'", "git diff :/",
            "git grep -- 'KEY.*'", "git -C src diff -- ':/*v'", "git -C src diff -- '../d*'",
            "git -C src diff -- :/ ':!*v'", "git log -p --full-diff -- '*.js'",
            "git show HEAD:deploy/prod.env -- '*.js'", "git diff $(git merge-base main HEAD)"});
}

BOOST_AUTO_TEST_CASE(paths_start_at_the_shells_own_folder) {
    env["CLAUDE_PROJECT_DIR"] = path("workspace");
    working_folder = "workspace/src";
    expect("", {"grep -r KEY ."});
    expect("ask", {"cat settings", "grep -r KEY .."});
}

BOOST_AUTO_TEST_CASE(a_globs_folder_narrows_a_search) {
    const auto decision_for = [&](const char* glob) {
        return decision("Grep",
                        json::serialize(json::object{
                            {"pattern", "KEY"}, {"output_mode", "content"}, {"glob", glob}}));
    };
    BOOST_TEST(decision_for("src/**") == "");
    BOOST_TEST(decision_for("deploy/**") == "ask");
    expect("", {"rg -g 'src/**' KEY"});
    expect("ask", {"rg -g 'deploy/*' KEY", "rg -g '*/*' KEY"});
}

BOOST_AUTO_TEST_CASE(claudes_grep_asks_until_its_results_are_known_to_be_filtered) {
    const char* search = R"({"pattern": "KEY", "output_mode": "content"})";
    BOOST_TEST(decision("Grep", search) == "");
    write("workspace/.gitignore", "");
    BOOST_TEST(decision("Grep", search) == "ask");
    BOOST_TEST(decision("Grep", R"({"pattern": "KEY"})") == "");
    after("Grep", search, R"({"mode": "content", "content": ""})");
    BOOST_TEST(decision("Grep", search) == "");
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace
} // namespace belay::test
