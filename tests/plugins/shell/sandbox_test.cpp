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

BOOST_AUTO_TEST_CASE(an_unreadable_folder_does_not_defeat_the_scan_for_protected_files) {
    write("home/.config/gh/hosts.yml", "made-up");
    workspace = "home";
    configure({});
    bash("chmod 0 .config");
    BOOST_TEST(lacks(bash("chmod 700 .config; cat .config/gh/hosts.yml"), "made-up"));
    fs::permissions(path("home/.config"), fs::perms::owner_all);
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
    const std::string output = bash("grep -r priv ~");
    BOOST_TEST((lacks(output, "private") && contains(output, "~ may be hidden")), output);
    configure(listing("expose", "~/letter"), true);
    BOOST_TEST(bash("cat ~/letter") == "private");
}

BOOST_AUTO_TEST_CASE(a_projects_credentials_and_what_plugins_hide_are_hidden) {
    for (const char* name :
         {".env", "a/.env.local", "a/.pgpass", "plans/one", "b/.envrc", "prod.env", ".env~",
          "#.env#", "prod.env.bak", "terraform.tfstate.17.backup", ".aws/credentials",
          "a/.kube/config", "a/.gem/credentials", ".aws/task.json", ".env.example",
          "c/.env/pyvenv.cfg"})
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

BOOST_AUTO_TEST_CASE(an_npmrc_keeps_its_settings_and_loses_its_credentials) {
    const std::string plain = "registry=https://a.test/\n//a.test/:_authToken=${NPM_TOKEN}\n";
    write("workspace/.npmrc", plain);
    write("workspace/app/.npmrc", "@b:registry=https://me:made-up@b.test/\n;_auth = made-up\n");
    write("home/.npmrc", "//c.test/:_authToken=made-up\nfund=false\n");
    more_plugins = R"({"use": "files"})";
    for (const bool as_read : {true, false}) {
        configure({}, as_read);
        BOOST_TEST(bash("grep -h . .npmrc app/.npmrc; cd; grep . .npmrc") ==
                   plain + "@b:registry=https://b.test/\nfund=false\n");
    }
    BOOST_TEST(contains(call("read_file", R"({"file_path": ".npmrc"})").content(), "a.test"));
    BOOST_TEST(contains(call("read_file", R"({"file_path": "app/.npmrc"})").content(), "private"));
    BOOST_TEST(contains(bash("echo x > app/.npmrc"), "Exit code"));
}

BOOST_AUTO_TEST_CASE(a_read_sees_no_credential_file_among_installed_packages) {
    write("workspace/node_modules/.prisma/client/.env", "made-up");
    configure({}, true);
    BOOST_TEST(lacks(bash("grep -r . ."), "made-up"));
    configure({});
    BOOST_TEST(bash("rm -r node_modules") == "(no output)");
}

BOOST_AUTO_TEST_CASE(a_read_searches_no_relative_folder_for_code) {
    fs::permissions(write("workspace/bin/ls", "#!/bin/sh\necho own"), fs::perms::owner_all);
    env["PATH"] = "bin:" + env["PATH"];
    env["LD_LIBRARY_PATH"] = "/opt/lib:";
    env["PYTHONPATH"] = path("workspace");
    const char* command = "ls; echo $LD_LIBRARY_PATH ${PYTHONPATH:+set}";
    BOOST_TEST(bash(command) == "own\n/opt/lib: set\n");
    configure({}, true);
    BOOST_TEST(bash(command) == "bin\n/opt/lib\n");
}

BOOST_AUTO_TEST_CASE(a_file_that_is_gone_from_tmp_is_explained) {
    bash("cp /bin/true /tmp/built");
    for (const char* command : {"/tmp/built", "cat /tmp/built"})
        BOOST_TEST(contains(bash(command), "its own empty /tmp"));
    BOOST_TEST(lacks(bash("cat absent 2>&1 | tee /tmp/log"), "Sandbox:"));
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
    const std::string output = bash(": > ran");
    BOOST_TEST(contains(output, "did not run: bwrap: No permissions"));
    BOOST_TEST(contains(output, R"("sandbox": "off")"));
    BOOST_TEST(lacks(output, "AppArmor"));
    put_program("bin/bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1");
    BOOST_TEST(contains(bash(": > ran"), "apparmor_parser -r"));
    BOOST_TEST(!has("workspace/ran"));

    configure({{"sandbox", "off"}});
    bash(": > ran");
    BOOST_TEST(has("workspace/ran"));
}

BOOST_AUTO_TEST_SUITE_END()
