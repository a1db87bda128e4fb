// The plugin in `belay`, with scripted_server.py as its server.
#include "tests/support/site.hpp"

#include <fmt/format.h>

#include <csignal>

using namespace belay;
using namespace belay::test;

namespace {

struct stdio_site : site {
    static std::string entry(std::string_view name, std::string_view traits,
                             std::string_view config = {}, std::string_view keys = {}) {
        return fmt::format(R"({{"use": "mcp", "name": "{}",
                               "config": {{"command": ["python3", "{}", {}], {}}}, {}}})",
                           name, source_path("tests/plugins/mcp/scripted_server.py").native(),
                           traits, config, keys);
    }

    void deploy_entries(std::string_view entries) {
        use_manifest(fmt::format(
            R"({{"version": 1, "permissions": {{"unknown": "allow"}}, "plugins": [{}]}})",
            entries));
    }

    void deploy(std::string_view traits = {}, std::string_view config = {},
                std::string_view keys = {}) {
        deploy_entries(entry("s", traits, config, keys));
    }

    void deploy_config(std::string_view config) {
        deploy_entries(fmt::format(R"({{"use": "mcp", "name": "s", "config": {{{}}}}})", config));
    }

    /// The results of these tools, called one after another in one run.
    std::vector<std::string> results_of(const std::vector<std::string>& tools) const {
        std::vector<json::object> replies;
        replies.reserve(tools.size() + 1);
        for (const std::string& tool : tools)
            replies.push_back(calls("mcp__s__" + tool, "{}"));
        replies.push_back(says("done"));
        const program_result ran = run(replies);
        std::vector<std::string> contents;
        for (const json::object& event : ran.events("tool_result"))
            contents.emplace_back(text_field(event, "content"));
        BOOST_TEST_REQUIRE(contents.size() == tools.size(), ran.out + ran.err);
        return contents;
    }

    std::vector<json::object> received(std::string_view method = {}) const {
        std::vector<json::object> messages = program_result{.out = read("received.jsonl")}.events();
        std::erase_if(messages, [&](const json::object& message) {
            return !method.empty() && text_field(message, "method") != method;
        });
        return messages;
    }

    std::string methods_received() const {
        std::string methods;
        for (const json::object& message : received())
            methods.append(text_field(message, "method")).push_back(' ');
        return methods;
    }

    std::string start_error() const {
        const program_result checked = belay({"check"});
        BOOST_TEST(checked.exit_code == 2);
        return checked.err;
    }
};

bool is_pid(const std::string& text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(over_stdio, stdio_site)

BOOST_AUTO_TEST_CASE(a_legacy_server_gets_a_handshake_every_page_and_an_orderly_end) {
    deploy();
    const program_result called = call("mcp__s__get_weather", R"({"city": "東京"})");
    BOOST_TEST(called.content() == R"({"city": "東京"})");
    BOOST_TEST(contains(called.err, "s: listening on stdio"));
    BOOST_TEST(methods_received() == "start server/discover initialize notifications/initialized "
                                     "tools/list tools/list tools/list tools/call end ");
}

BOOST_AUTO_TEST_CASE(a_modern_server_gets_no_handshake) {
    deploy(R"("modern")");
    const auto results = results_of({"echo", "resume", "elicit"});
    BOOST_TEST(results[0] == "{}");
    BOOST_TEST(results[1] == "s1");
    BOOST_TEST(contains(results[2], "asks for input"));
    BOOST_TEST(lacks(methods_received(), "initialize"));
}

BOOST_AUTO_TEST_CASE(every_way_of_starting_ends_in_a_working_server) {
    for (const char* traits : {R"("2024-11-05")", R"("2025-03-26")", R"("2025-06-18")", R"("deaf")",
                               R"("strict")", R"("modern", "slow")"}) {
        deploy(traits);
        BOOST_TEST(call("mcp__s__echo", "{}").content() == "{}", traits);
    }
}

BOOST_AUTO_TEST_CASE(the_probe_can_be_left_out) {
    deploy({}, R"("probe": false)");
    BOOST_TEST(call("mcp__s__echo", "{}").exit_code == 0);
    BOOST_TEST(received("server/discover").empty());
}

BOOST_AUTO_TEST_CASE(a_server_that_cannot_be_used_is_a_manifest_error_with_the_cause) {
    deploy(R"("1999-01-01")");
    BOOST_TEST(contains(start_error(), "revision \"1999-01-01\""));
    deploy(R"("endless")");
    BOOST_TEST(contains(start_error(), "same cursor twice"));
    deploy({}, R"("risk": {"ecko": "read"})");
    BOOST_TEST(contains(start_error(), "did you mean \"echo\"?"));
    deploy_config(R"("command": ["no-such-program"])");
    BOOST_TEST(contains(start_error(), "not on PATH"));
    deploy_config(R"("command": ["sleep", "3600"], "startup_timeout_s": 0.2)");
    BOOST_TEST(contains(start_error(), "did not answer in time"));
    deploy_config("");
    BOOST_TEST(contains(start_error(), "either `command`"));

    deploy_config(R"("command": ["sh", "-c", "printf \"bad key $KEY\" >&2; exit 7"],
                     "env": {"KEY": "hunter2hunter2"})");
    const std::string message = start_error();
    BOOST_TEST(contains(message, "exited with status 7"));
    BOOST_TEST(contains(message, "bad key [KEY]"));
}

BOOST_AUTO_TEST_CASE(tools_are_unknown_until_the_manifest_says_otherwise) {
    const auto risk_of = [this](std::string_view tool) {
        return std::string(text_field(explain(tool, "{}").event("tool_decision"), "risk"));
    };
    deploy();
    BOOST_TEST(risk_of("mcp__s__echo") == "unknown");
    deploy({}, R"("trust_annotations": true, "risk": {"die": "destructive"})");
    BOOST_TEST(risk_of("mcp__s__echo") == "read");
    BOOST_TEST(call("mcp__s__die", "{}").exit_code == 3);
    BOOST_TEST(received("tools/call").empty());
}

BOOST_AUTO_TEST_CASE(a_schema_that_cannot_be_enforced_drops_only_its_tool) {
    deploy(R"("remote_schema")");
    const program_result called = call("mcp__s__echo", "{}");
    BOOST_TEST(called.exit_code == 0);
    BOOST_TEST(contains(called.err, "mcp__s__remote is left out"));
    deploy(R"("remote_schema")", {}, R"("tools": ["mcp__s__remote"])");
    BOOST_TEST(contains(start_error(), "cannot be enforced"));
}

BOOST_AUTO_TEST_CASE(errors_and_stray_lines_leave_the_server_running) {
    deploy({}, R"("env": {"TOKEN": "hunter2hunter2"})");
    const auto results = results_of({"pid", "fail", "reject", "chatter", "ask", "pid"});
    BOOST_TEST(results[1] == "bad token [TOKEN]");
    BOOST_TEST(results[2] == "mcp__s__reject failed: error -32602: not like that");
    BOOST_TEST(results[3] == "done");
    BOOST_TEST(contains(results[4], R"("result":{})"));
    BOOST_TEST(contains(results[4], R"("id":"roots","error":{"code":-32601)"));
    BOOST_TEST(results[5] == results[0]);
    BOOST_TEST(call("mcp__s__fail", "{}").exit_code == 1);
}

BOOST_AUTO_TEST_CASE(a_result_shows_the_servers_settings_but_not_its_credentials) {
    deploy({}, R"("env": {"TOKEN": "hunter2hunter2", "FOLDER": "/srv/docs"})");
    BOOST_TEST(call("mcp__s__settings", "{}").content() == "[TOKEN] /srv/docs");
}

BOOST_AUTO_TEST_CASE(progress_becomes_an_event) {
    deploy();
    BOOST_TEST(has_fields(call("mcp__s__progress", "{}").event("tool_progress"),
                          R"j({"text": "half way (1/2)"})j"));
}

BOOST_AUTO_TEST_CASE(a_server_that_dies_or_prints_garbage_fails_only_one_call) {
    deploy();
    const auto results =
        results_of({"die", "pid", "garble", "pid", "flood", "pid", "long_line", "pid"});
    BOOST_TEST(contains(results[0], "exited with status 1"));
    BOOST_TEST(contains(results[0], "out of luck"));
    BOOST_TEST(contains(results[0], "unknown effect"));
    BOOST_TEST(contains(results[2], "broken JSON"));
    BOOST_TEST(contains(results[4], "not JSON-RPC"));
    BOOST_TEST(contains(results[6], "more than 32 MiB"));
    for (const int index : {1, 3, 5, 7})
        BOOST_TEST(is_pid(results[index]), results[index]);
    BOOST_TEST(received("start").size() == 5u);
    BOOST_TEST(received("tools/call").size() == results.size());
}

BOOST_AUTO_TEST_CASE(a_server_that_hangs_fails_only_one_call) {
    deploy(R"("modern")", {}, R"("timeout_s": 3)");
    const auto results = results_of({"pid", "freeze", "pid"});
    BOOST_TEST(contains(results[1], "timed out"));
    BOOST_TEST(is_pid(results[2]), results[2]);
    BOOST_TEST(results[2] != results[0]);
    BOOST_TEST(::kill(std::stoi(results[0]), 0) == -1);
}

BOOST_AUTO_TEST_CASE(a_slow_call_is_cancelled_and_only_two_in_a_row_restart_the_server) {
    deploy({}, {}, R"("timeout_s": 2)");
    const auto results = results_of({"pid", "wait", "pid", "wait", "wait", "pid"});
    BOOST_TEST(results[2] == results[0]);
    BOOST_TEST(is_pid(results[5]), results[5]);
    BOOST_TEST(results[5] != results[0]);
    BOOST_TEST(received("notifications/cancelled").at(0).at("params").at("requestId") ==
               received("tools/call").at(1).at("id"));
}

BOOST_AUTO_TEST_CASE(calls_overlap) {
    deploy({}, R"("risk": {"meet": "read"})");
    const auto results = run({together({calls("mcp__s__meet", R"({"text": "a"})"),
                                        calls("mcp__s__meet", R"({"text": "b"})")}),
                              says("done")})
                             .events("tool_result");
    BOOST_TEST(has_fields(results.at(0), R"({"content": "a"})"));
    BOOST_TEST(has_fields(results.at(1), R"({"content": "b"})"));
}

BOOST_AUTO_TEST_CASE(servers_start_in_parallel_and_none_outlives_the_host) {
    deploy_entries(entry("one", R"("paired")") + "," + entry("t.wo", R"("paired", "stubborn")"));
    BOOST_TEST(call("mcp__t_wo__echo", "{}").exit_code == 0);
    BOOST_TEST(received("end").size() == 2u);
    for (const json::object& start : received("start"))
        BOOST_TEST(::kill(field_or(start, "pid", 0), 0) == -1);
}

BOOST_AUTO_TEST_CASE(a_command_is_relative_to_the_manifest_and_no_tool_may_change_it) {
    const auto program = write("bin/server", "#!/bin/sh\nexec python3 server.py");
    std::filesystem::permissions(program, std::filesystem::perms::owner_all);
    write("server.py", read_text(source_path("tests/plugins/mcp/scripted_server.py")));
    for (const char* decoy : {"workspace/bin/server", "workspace/server.py"})
        std::filesystem::permissions(write(decoy, "#!/bin/sh\nexit(9)"),
                                     std::filesystem::perms::owner_all);

    for (const char* command : {R"("bin/server")", R"("python3", "server.py")"}) {
        deploy_entries(
            fmt::format(R"({{"use": "{}"}}, {{"use": "mcp", "config": {{"command": [{}]}}}})",
                        fixture_plugin("probe"), command));
        BOOST_TEST(belay({"call", "--set", "mcp.probe=false", "mcp__mcp__echo"}).out == "{}\n");
    }
    BOOST_TEST(contains(explain("change", R"({"file": "../server.py"})").out, "is protected"));
}

BOOST_AUTO_TEST_SUITE_END()
