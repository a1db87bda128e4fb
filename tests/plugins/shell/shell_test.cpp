#include "shell/captured_output.hpp"
#include "shell/command_words.hpp"
#include "shell/live_output.hpp"
#include "shell/report.hpp"
#include "shell_site.hpp"

#include <csignal>

using namespace belay;
using namespace belay::test;

BOOST_FIXTURE_TEST_SUITE(tool, shell_site)

BOOST_AUTO_TEST_CASE(output_comes_in_order_with_the_exit_code) {
    for (const char* sandbox : {"on", "off"}) {
        configure({{"sandbox", sandbox}});
        BOOST_TEST(
            has_fields(call("bash", input("echo a; echo b >&2; echo c")).event("tool_result"),
                       R"({"content": "a\nb\nc\n", "is_error": false})"));
        BOOST_TEST(has_fields(call("bash", input("printf oops; exit 7")).event("tool_result"),
                              R"({"content": "oops\nExit code 7.", "is_error": true})"));
        BOOST_TEST(bash("pwd; test -c /dev/stdin") == path("workspace").native() + "\n");
    }
}

BOOST_AUTO_TEST_CASE(odd_commands_and_output) {
    BOOST_TEST(bash("true") == "(no output)");
    BOOST_TEST(contains(bash("echo a | grep b"), "nothing matched"));
    BOOST_TEST(bash(R"(printf 'a\377b')") == "a\uFFFDb");
    BOOST_TEST(contains(bash("--version"), "command not found"));
    BOOST_TEST(contains(bash(std::string_view("echo a\0b", 8)), "NUL"));
    BOOST_TEST(lacks(bash("echo 'bwrap: no permission'; exit 1"), "did not run"));
}

BOOST_AUTO_TEST_CASE(a_timeout_says_whether_the_effect_is_unknown) {
    const program_result ran = call("bash", input("sleep 1000", 0.1));
    BOOST_TEST(ran.exit_code == 1);
    BOOST_TEST(contains(ran.content(), "timed out after 0.1 s"));
    BOOST_TEST(contains(ran.content(), "effect is unknown"));
    const std::string session(text_field(ran.event("tool_result"), "session_id"));
    BOOST_TEST(contains(belay({"journal", "show", session}).out, "bash [unknown effect]"));

    const tool_result output =
        shell::report({{"", risk::read}, "so far", shell::ending::timed_out}, {});
    BOOST_TEST(output.content.starts_with("so far\nThe command timed out"));
    BOOST_TEST(lacks(output.content, "unknown"));
    BOOST_TEST(has_fields(output.data, R"({"stdout": "so far", "exit_code": null})"));
}

BOOST_AUTO_TEST_CASE(a_flood_is_cut_and_killed) {
    const std::string output = bash("echo first; yes 'a line of some length, to save time'");
    BOOST_TEST(output.starts_with("first\n"));
    BOOST_TEST(output.size() < std::size_t{3} << 20);
    BOOST_TEST(contains(output.substr(output.size() - 200), "killed after 64 MiB"));
}

BOOST_AUTO_TEST_CASE(both_ends_of_long_output_are_kept) {
    shell::captured_output output(8);
    for (int line = 10; line < 30; ++line)
        output.append(fmt::format("{}\n", line));
    BOOST_TEST(output.text() == "10\n11\n[48 bytes left out]\n28\n29\n");
}

BOOST_AUTO_TEST_CASE(variables_reach_a_command_only_if_they_are_listed) {
    env["OPENAI_API_KEY"] = "a-made-up-key";
    env["TEAM_NAME"] = "made-up";
    env["GOFLAGS"] = "-v";
    env["HTTPS_PROXY"] = "http://me:made-up@proxy.example.test";
    for (const char* sandbox : {"off", "on"}) {
        configure({{"sandbox", sandbox}});
        BOOST_TEST(bash("echo $GOFLAGS; env | grep -c made-up; :") == "-v\n0\n");
    }
    BOOST_TEST(bash("cat /proc/*/environ 2>&1 | grep -ac 'made-u[p]'; :") == "0\n");
    configure({{"env", json::object{{"TOKEN", "${secret:OPENAI_API_KEY}"}}}});
    BOOST_TEST(bash("echo ${#TOKEN}") == "13\n");
    configure(json::parse(R"({"inherit": ["TEAM_*"]})").as_object());
    BOOST_TEST(bash("echo $TEAM_NAME") == "made-up\n");
}

BOOST_AUTO_TEST_CASE(a_long_command_shows_its_output_while_it_runs) {
    program running(belay_options(
        {"call", "--json", "bash", input("echo early; until [ -e go ]; do sleep 0.05; done")}));
    BOOST_TEST(eventually([&] { return contains(running.out(), "tool_progress"); }));
    write("workspace/go", "");
    BOOST_TEST(has_fields(running.wait().event("tool_progress"), R"({"text": "early\n"})"));
}

BOOST_AUTO_TEST_CASE(live_output_has_whole_lines_and_no_part_of_a_key) {
    shell::live_output live;
    live.append("one\ntok");
    BOOST_TEST(live.take() == "one\n");
    live.append("en\n-----BEGIN X-----\nbody\n");
    BOOST_TEST(live.take() == "token\n");
    live.append("body\n-----END X-----\n" + std::string(5000, 'x') + "\ntwo\n");
    BOOST_TEST(live.take() == "two\n");
}

BOOST_AUTO_TEST_CASE(a_background_job_runs_until_it_is_stopped_or_the_session_ends) {
    const auto job = [](std::string_view lock) {
        const std::string command =
            fmt::format("exec 9>{0}; flock 9; until [ -e go ]; do sleep 0.05; done; echo later;"
                        "seq 500000; touch {0}.said; sleep 1000",
                        lock);
        return calls("bash", support::to_json_text(
                                 json::object{{"command", command}, {"run_in_background", true}}));
    };
    const auto results =
        run({job("a"), calls("bash", input("touch go; until [ -e a.said ]; do sleep 0.05; done")),
             calls("bash_job", R"({"job": 1, "stop": true})"),
             calls("bash", input("flock -w 20 a echo free")), calls("bash_job", R"({"job": 1})"),
             job("b"), says("done")})
            .events("tool_result");
    const auto output = [&](std::size_t index) { return text_field(results.at(index), "content"); };
    BOOST_TEST(contains(output(0), "Job 1 is running"));
    BOOST_TEST((output(2).starts_with("later\n1\n") && output(2).ends_with("Job 1 is stopped.")));
    BOOST_TEST(output(3) == "free\n");
    BOOST_TEST(contains(output(4), "no job 1"));
    BOOST_TEST(contains(output(5), "Job 2 is running"));
    BOOST_TEST(outside("flock -w 20 b true") == 0);
}

BOOST_AUTO_TEST_CASE(the_model_is_told_that_a_process_started_with_an_ampersand_was_killed) {
    BOOST_TEST(contains(bash("sleep 1000 & echo started"), "run_in_background"));
    for (const char* command : {"a && b 2>&1 &>c |& d", "echo 'a & b' \\&", "a & b & wait"})
        BOOST_TEST(!shell::leaves_background_job(command), command);
}

BOOST_AUTO_TEST_CASE(no_process_outlives_a_signal) {
    // The lock is held for as long as any of the command's processes lives.
    const std::string command = "exec 9>lock; flock 9; trap '' INT TERM; "
                                "setsid sh -c 'touch started; sleep 1000' & sleep 1000";
    for (const char* sandbox : {"on", "off"}) {
        for (const int signal : {SIGINT, SIGTERM}) {
            configure({{"sandbox", sandbox}});
            program running(belay_options({"call", "--json", "bash", input(command)}));
            BOOST_REQUIRE(eventually([&] { return has("workspace/started"); }));
            ::kill(running.pid(), signal);
            BOOST_TEST(running.wait().exit_code == 130);
            BOOST_TEST(outside("rm started; flock -w 20 lock true") == 0);
        }
    }
}

BOOST_AUTO_TEST_CASE(no_network_without_a_sandbox_is_refused) {
    configure({{"sandbox", "off"}, {"network", false}});
    const program_result ran = call("bash", input("true"));
    BOOST_TEST(ran.exit_code == 2);
    BOOST_TEST(contains(ran.err, "needs the sandbox"));
}

BOOST_AUTO_TEST_CASE(the_preview_shows_the_command_and_its_limits) {
    shell::settings config{.workspace = "/w", .writable = {"/cache"}};
    BOOST_TEST(shell::preview_of({"make  'a b'", risk::unknown}, false, config) ==
               "Sandboxed, network off, may write in /w, /cache:\n$ make  'a b'");
    BOOST_TEST(contains(shell::preview_of({"ls", risk::read, true}, true, config),
                        "network on, read-only, in the background"));
    config.sandboxed = false;
    BOOST_TEST(contains(shell::preview_of({"ls", risk::read}, false, config), "NOT sandboxed"));
}

BOOST_AUTO_TEST_CASE(hints_name_the_key_and_come_only_where_they_apply) {
    const auto output = [](std::string_view command, int code, const shell::settings& config = {}) {
        return shell::report({.command = {std::string(command)}, .output = "text", .number = code},
                             config)
            .content;
    };
    BOOST_TEST(contains(output("cd x && /bin/ps aux | head", 0), "\"/proc\" to `expose`"));
    BOOST_TEST(contains(output("timeout 5 docker ps", 1), "docker.sock\", to `expose`"));
    BOOST_TEST(contains(output("A=b kubectl get pods", 1), "~/.kube"));
    BOOST_TEST(output("docker ps; echo ps top", 0) == "text");
    BOOST_TEST(output("ps", 0, {.expose = {"/proc"}}) == "text");
    BOOST_TEST(lacks(output("kubectl get pods", 1, {.sandboxed = false}), "Sandbox"));
}

BOOST_AUTO_TEST_CASE(only_missing_credentials_get_their_hint) {
    const auto content = [](const char* output) {
        return shell::report({.command = {"make"}, .output = output, .number = 1}, {}).content;
    };
    for (const char* output : {"Unable to locate credentials.", "no basic auth credentials",
                               "google: could not find default credentials"})
        BOOST_TEST(contains(content(output), "`inherit`"), output);
    for (const char* output : {"Only in src: credentials.js", "FAILED test_credentials\nno luck"})
        BOOST_TEST(lacks(content(output), "Sandbox"), output);
}

BOOST_AUTO_TEST_SUITE_END()
