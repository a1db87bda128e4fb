// Each promise of the sandbox, tried on files and sockets that the test makes.
#include "shell_site.hpp"
#include "support/fs/file.hpp"
#include "tests/support/http_server.hpp"

#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

using namespace belay;
using namespace belay::test;
namespace fs = std::filesystem;

namespace {

constexpr const char* new_repository =
    "git init -q; git config user.name Test; git config user.email test@example.test;"
    "git commit -q --allow-empty -m first;";

/// A name that begins with @ is abstract.
support::descriptor listen_on(std::string name) {
    support::descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (name.starts_with('@'))
        name.front() = '\0';
    sockaddr_un address{.sun_family = AF_UNIX};
    name.copy(address.sun_path, sizeof address.sun_path - 1);
    const socklen_t size = offsetof(sockaddr_un, sun_path) + name.size();
    BOOST_REQUIRE(!::bind(socket.get(), reinterpret_cast<sockaddr*>(&address), size));
    ::listen(socket.get(), 8);
    return socket;
}

std::string connect_to(const std::string& name) {
    return "perl -MSocket -e '($n = shift) =~ s/^@/\\0/; socket(S, AF_UNIX, SOCK_STREAM, 0) && "
           "connect(S, pack_sockaddr_un($n)) or die qq($!\\n); print q(connected)' " +
           name;
}

/// Listens in the background, and goes on once it does.
std::string serve_on(const std::string& name) {
    return "perl -MSocket -e '($n = shift) =~ s/^@/\\0/; socket(S, AF_UNIX, SOCK_STREAM, 0) && "
           "bind(S, pack_sockaddr_un($n)) && listen(S, 8) or die $!; fork or sleep 1000' " +
           name + " && ";
}

json::object listing(const char* key, const std::string& path) {
    json::object config;
    config[key].emplace_array().emplace_back(path);
    return config;
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(sandbox, shell_site)

BOOST_AUTO_TEST_CASE(a_write_that_a_guard_calls_read_still_fails) {
    write("workspace/file", "before");
    write("cache/file", "before");
    json::object config = listing("writable", path("cache"));
    configure(config, true);
    for (const char* command : {"echo after > file", "rm file", "chmod 777 file", "touch /dev/x"}) {
        const program_result ran = call("bash", input(command));
        BOOST_TEST(has_fields(ran.event("tool_decision"), R"({"risk": "read"})"));
        BOOST_TEST(ran.exit_code == 1);
        BOOST_TEST(contains(ran.content(), "admitted as `read`"));
    }
    BOOST_TEST(contains(bash("echo after > ../cache/file"), "Exit code 1"));
    BOOST_TEST(read("workspace/file") + read("cache/file") == "beforebefore");
    BOOST_TEST(bash("cp file /tmp/copy && cat /tmp/copy") == "before");
    BOOST_TEST(contains(bash("cat /tmp/copy"), "No such file"));
}

BOOST_AUTO_TEST_CASE(other_commands_write_in_the_workspace_and_writable) {
    write("cache/file", "before");
    fs::create_directory_symlink(path("cache"), path("workspace/link"));
    configure(listing("expose", path("cache")));
    BOOST_TEST(contains(bash("echo -n new > file; echo after > link/file"), "`writable`"));
    BOOST_TEST(read("workspace/file") + read("cache/file") == "newbefore");
    configure(listing("writable", path("cache")));
    bash("echo -n after > link/file");
    BOOST_TEST(read("cache/file") == "after");
}

BOOST_AUTO_TEST_CASE(no_capabilities_and_no_way_to_gain_them) {
    BOOST_TEST(bash("grep -E '^(CapEff|CapBnd|NoNewPrivs)' /proc/self/status | xargs") ==
               "CapEff: 0000000000000000 CapBnd: 0000000000000000 NoNewPrivs: 1\n");
    BOOST_TEST(contains(bash("unshare --user true"), "unshare failed"));
    BOOST_TEST(bash("ls /proc/$$/fd; :") == "0\n1\n2\n");
}

BOOST_AUTO_TEST_CASE(other_processes_show_only_when_exposed_and_stay_out_of_reach) {
    const program other({{"/bin/sleep", "987"}, path(), {{"HIDDEN", "made-up"}}});
    BOOST_TEST(lacks(bash("ps -eo args"), "sleep 987"));
    configure(listing("expose", "/proc"));
    BOOST_TEST(contains(bash("ps -eo args"), "sleep 987"));
    BOOST_TEST(contains(bash(fmt::format("cat /proc/{}/environ", other.pid())), "denied"));
    BOOST_TEST(contains(bash(fmt::format("ls /proc/{}/cwd/", other.pid())), "denied"));
    BOOST_TEST(contains(bash(fmt::format("kill -0 {}", other.pid())), "No such process"));
}

BOOST_AUTO_TEST_CASE(a_command_reaches_its_own_unix_sockets) {
    for (const bool network : {true, false}) {
        configure({{"network", network}});
        for (const std::string& name :
             std::vector<std::string>{"/tmp/s", "./s", "@" + path().native()})
            BOOST_TEST(bash(serve_on(name) + connect_to(name) + "; rm -f s") == "connected", name);
    }
}

BOOST_AUTO_TEST_CASE(the_machines_unix_sockets_are_closed) {
    for (const std::string& name : {path("workspace/s").native(), "@" + path().native()}) {
        const auto socket = listen_on(name);
        BOOST_TEST(outside(connect_to(name)) == 0);
        BOOST_TEST(contains(bash(connect_to(name)), "Connection refused"));
    }
    const auto socket = listen_on(path("workspace/theirs"));
    for (const char* swap : {"ln -sf theirs own; ", "mv theirs own; "})
        BOOST_TEST(contains(bash("rm -f own; " + serve_on("own") + swap + connect_to("own")),
                            "the sandbox refused the Unix socket own"));

    program running(belay_options(
        {"call", "--json", "bash",
         input("touch started; until [ -e go ]; do sleep 0.05; done; " + connect_to("late"))}));
    BOOST_REQUIRE(eventually([&] { return has("workspace/started"); }));
    const auto late = listen_on(path("workspace/late"));
    write("workspace/go", "");
    BOOST_TEST(contains(running.wait().content(), "Connection refused"));

    BOOST_TEST(bash("perl -MSocket -e 'print 0 + socket(S, AF_UNIX, SOCK_DGRAM, 0)'") == "0");
    const auto pair_of = [&](std::string_view type) {
        return bash(
            fmt::format("perl -MSocket -e 'print 0 + socketpair(A, B, AF_UNIX, {}, 0)'", type));
    };
    BOOST_TEST(pair_of("SOCK_STREAM") + pair_of("SOCK_DGRAM") + pair_of("SOCK_RAW") == "100");
    BOOST_TEST(bash(fmt::format("perl -e 'syscall({}, 1, 0); print $!'", SYS_io_uring_setup)) ==
               "Function not implemented");
}

BOOST_AUTO_TEST_CASE(an_exposed_socket_opens_and_its_neighbours_do_not) {
    const auto named = listen_on(path("home/named"));
    const auto neighbour = listen_on(path("workspace/neighbour"));
    configure(listing("expose", path("home/named")));
    BOOST_TEST(bash(connect_to(path("home/named"))) == "connected");
    BOOST_TEST(contains(bash(connect_to("neighbour")), "Exit code"));

    fs::create_directory(path("home/.ssh"));
    const auto in_folder = listen_on(path("home/.ssh/agent"));
    json::object config = listing("expose", path("home/named"));
    config["expose"].as_array().emplace_back("~/.ssh");
    configure(config);
    BOOST_TEST(contains(bash(connect_to("~/.ssh/agent")), "Exit code"));
}

BOOST_AUTO_TEST_CASE(the_network_needs_consent_unless_the_config_decides) {
    const http_server server([](auto&, responder&) {});
    const std::string command = fmt::format(": < /dev/tcp/127.0.0.1/{} && echo up", server.port());
    BOOST_TEST(bash(command) == "up\n");
    configure({{"network", false}});
    BOOST_TEST(contains(bash(command), "set `network` to true"));

    for_unknown = "ask";
    configure({}, true);
    BOOST_TEST(contains(bash(command), "off for a command that nobody approved"));
    configure({{"network", true}}, true);
    BOOST_TEST(bash(command) == "up\n");
}

BOOST_AUTO_TEST_CASE(credentials_and_state_are_hidden_in_a_workspace_that_holds_home) {
    for (const char* name : {"home/.ssh/id", "home/.netrc", "home/.config/gh/hosts.yml",
                             "home/.kube/config", "home/moved", "state/belay/old", "home/notes"})
        write(name, "made-up");
    env["KUBECONFIG"] = path("home/moved");
    workspace = ".";
    for (const bool as_read : {true, false}) {
        configure({}, as_read);
        BOOST_TEST(bash("grep -rlsx made-up home state; :") == "home/notes\n");
    }
    bash("cd home; echo x > .netrc; echo x > .ssh/new; mv .config moved-config; touch made;"
         "mkdir .aws; touch .aws/config; echo x > ../manifest.json");
    BOOST_TEST(read("home/.netrc") == "made-up");
    BOOST_TEST(contains(read("manifest.json"), "shell"));
    BOOST_TEST((has("home/made") && has("home/.config/gh")));
    BOOST_TEST((!has("home/.ssh/new") && !has("home/.aws")));

    env["KUBECONFIG"] = path("home/.kube/config");
    configure(listing("expose", "~/.kube"));
    BOOST_TEST(bash("(echo x > ~/.kube/config) 2>/dev/null; cat ~/.kube/config") == "made-up");
}

BOOST_AUTO_TEST_CASE(a_folder_that_a_command_has_locked_hides_nothing_from_the_sandbox) {
    write("home/.config/gh/hosts.yml", "made-up");
    workspace = "home";
    configure({});
    bash("chmod 0 .config");
    BOOST_TEST(lacks(bash("chmod 700 .config; cat .config/gh/hosts.yml"), "made-up"));
    fs::permissions(path("home/.config"), fs::perms::owner_all);
}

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

BOOST_AUTO_TEST_CASE(what_no_mount_can_guard_is_undone) {
    BOOST_TEST(contains(bash("mkdir elsewhere; ln -s elsewhere .git"), ".git.refused-1"));
    BOOST_REQUIRE(outside(fmt::format("{} mv .git/hooks ours; ln -s ../ours .git/hooks",
                                      new_repository)) == 0);
    const std::string told =
        bash("echo ../elsewhere > .git/commondir; ln -sfn ../elsewhere .git/hooks; chmod 500 .git");
    BOOST_TEST(contains(told, ".git/commondir is protected"));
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

BOOST_AUTO_TEST_CASE(a_read_sees_the_workspace_and_toolchains_and_nothing_else) {
    write("home/letter", "private");
    write("home/.gitconfig", "[user]\nname = Test\n[github]\ntoken = private\n");
    write("home/tool/lib/greeting", "hello\n");
    write("home/tool/notes", "private");
    fs::permissions(write("home/tool/bin/greet", "#!/bin/sh\ncat ~/tool/lib/greeting"),
                    fs::perms::owner_all);
    fs::create_directories(path("home/.local/bin"));
    fs::create_symlink("../../tool/bin/greet", path("home/.local/bin/greet"));
    env["PATH"] += fmt::format(":{0}:{0}/.local/bin", path("home").native());
    configure({}, true);
    BOOST_TEST(bash("greet; git config user.name; ls /etc/fstab /var/tmp 2>/dev/null | wc -l")
                   .starts_with("hello\nTest\n0\n"));
    const std::string told = bash("grep -r priv ~");
    BOOST_TEST((lacks(told, "private") && contains(told, "~ may be hidden")), told);
    configure(listing("expose", "~/letter"), true);
    BOOST_TEST(bash("cat ~/letter") == "private");
}

BOOST_AUTO_TEST_CASE(a_projects_credentials_and_what_plugins_hide_are_hidden) {
    for (const char* name : {".env", "a/.env.local", "a/.pgpass", "plans/one", "b/.envrc",
                             "prod.env", ".aws/credentials", "a/.kube/config", "a/.gem/credentials",
                             ".aws/task.json", ".env.example", "c/.env/pyvenv.cfg"})
        write(std::string("workspace/") + name, "made-up");
    write("workspace/d/linked", "behind a link");
    fs::create_symlink("linked", path("workspace/d/.env"));
    more_plugins = R"({"use": "workspace_guard", "config": {"deny": ["plans/", "!.envrc"]}},
                      {"use": "files"})";
    const std::string shown = ".aws/task.json\n.env.example\nb/.envrc\nc/.env/pyvenv.cfg";
    for (const bool as_read : {true, false}) {
        configure({}, as_read);
        BOOST_TEST(bash("grep -rlsx made-up . | cut -c3- | LC_ALL=C sort") == shown + "\n");
    }
    BOOST_TEST(contains(bash("cat .aws/credentials"), R"(add "!.aws/credentials")"));
    BOOST_TEST(contains(bash("mv .aws moved"), "busy"));
    BOOST_TEST(lacks(bash("cat d/*"), "behind a link"));
    BOOST_TEST(contains(bash("cat .env"), R"(add "!.env" to `deny`)"));
    BOOST_TEST(
        call("grep", R"({"pattern": "made-up", "files_only": true})").content().starts_with(shown));
    for (const char* name : {"a/.pgpass", "d/.env", "a/.kube/config"})
        BOOST_TEST(contains(
            call("read_file", fmt::format(R"({{"file_path": "{}"}})", name)).content(), "private"));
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

BOOST_AUTO_TEST_CASE(git_init_leaves_a_whole_repository_unless_it_would_run_code) {
    BOOST_TEST(bash(std::string(new_repository) + "git remote add origin ../x") == "(no output)");
    BOOST_TEST(outside("git remote | grep -x origin; test -d .git/hooks; rm -rf .git") == 0);
    const std::string told =
        bash("git init -q; git remote add origin ../x; git config alias.x '!true';"
             "mkdir -p .git/hooks; :> .git/hooks/update");
    BOOST_TEST((contains(told, "config.refused-1") && contains(told, "hooks.refused-1")));
    BOOST_TEST(outside("git remote | grep -x origin && ! git config alias.x") == 0);
}

BOOST_AUTO_TEST_CASE(a_file_that_is_gone_from_tmp_is_explained) {
    bash("cp /bin/true /tmp/built");
    for (const char* command : {"/tmp/built", "cat /tmp/built"})
        BOOST_TEST(contains(bash(command), "its own empty /tmp"));
    BOOST_TEST(lacks(bash("cat absent 2>&1 | tee /tmp/log"), "Sandbox:"));
}

BOOST_AUTO_TEST_CASE(git_in_a_subfolder_refuses_what_it_could_only_half_do) {
    BOOST_REQUIRE(outside(fmt::format(R"({} mkdir app; echo 1 | tee top app/a; git add .
        git commit -qm second; git config alias.co checkout; git branch start; git switch -qc other
        echo 2 | tee top app/a; git commit -qam third; git switch -q start)",
                                      new_repository)) == 0);
    workspace = "workspace/app";
    configure({});
    for (const char* command :
         {"git switch other", "git checkout -b new other", "git checkout -", "git co other",
          "git -C .. merge other", "sh -c 'git rebase other'", "git pull . other", "git stash",
          "echo other | xargs git cherry-pick", "git reset --hard other"})
        BOOST_TEST(contains(bash(command), "open the whole repository"), command);
    BOOST_TEST(bash("git status -sb; cat a") == "## start\n1\n");

    BOOST_TEST(bash("git switch -qc new && echo 3 > a && git commit -qam fourth && echo 4 > a &&"
                    "git checkout -q a && cat a && git switch -q start && cat a") == "3\n1\n");
    BOOST_TEST(bash(fmt::format("mkdir /tmp/own; cd /tmp/own; {} git merge HEAD",
                                new_repository)) == "Already up to date.\n");
    BOOST_TEST(contains(bash("$(git --exec-path)/git switch other"), "Do not commit"));

    BOOST_REQUIRE(outside("git switch -qf start") == 0);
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
    BOOST_TEST(bash("git merge -q plain && echo 3 > a && git stash -q && git switch -qc new &&"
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
    const std::string told = bash(command);
    BOOST_TEST((contains(told, "+new") && lacks(told, "DRIVER")), told);
}

BOOST_AUTO_TEST_CASE(research_studies_a_repository_unasked_and_gets_no_network) {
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

BOOST_AUTO_TEST_CASE(each_workspace_has_a_cache_of_its_own) {
    const char* fill = R"(mkdir -p "$GOCACHE"; echo x >> "$GOCACHE/a"; wc -l < "$GOCACHE/a")";
    BOOST_TEST(bash(fill) == "1\n");
    BOOST_TEST(bash(fill) == "2\n");
    BOOST_TEST(!has("home/.cache/go-build"));
    write("other/file", "");
    workspace = "other";
    configure({});
    BOOST_TEST(bash(fill) == "1\n");
}

BOOST_AUTO_TEST_CASE(without_a_sandbox_nothing_runs) {
    const auto put_program = [&](std::string_view name, std::string_view script) {
        fs::permissions(write(name, fmt::format("#!/bin/sh\n{}", script)), fs::perms::owner_all);
    };
    put_program("workspace/bwrap", ": > " + path("workspace/ran").native());
    fs::create_directory(path("bin"));
    fs::create_symlink("/bin/bash", path("bin/bash"));
    env["PATH"] = fmt::format(".::{}:{}", path("workspace").native(), path("bin").native());
    BOOST_TEST(contains(bash(": > ran"), "bwrap is not on PATH"));

    put_program("bin/bwrap", "echo 'bwrap: No permissions to create new namespace' >&2; exit 1");
    const std::string told = bash(": > ran");
    BOOST_TEST(contains(told, "did not run: bwrap: No permissions"));
    BOOST_TEST(contains(told, R"("sandbox": "off")"));
    BOOST_TEST(lacks(told, "AppArmor"));
    put_program("bin/bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1");
    BOOST_TEST(contains(bash(": > ran"), "apparmor_parser -r"));
    BOOST_TEST(!has("workspace/ran"));

    configure({{"sandbox", "off"}});
    bash(": > ran");
    BOOST_TEST(has("workspace/ran"));
}

BOOST_AUTO_TEST_SUITE_END()
