// Tokens, health checks, reloads, and slow clients.
#include "runtime/session.hpp"
#include "support/secrets/sha256.hpp"
#include "tests/host/frontends/served_site.hpp"
#include "tests/support/model_server.hpp"

#include <sys/stat.h>

#include <csignal>
#include <list>

namespace belay::test {
namespace {

std::string token_of(std::string_view name) {
    return fmt::format("the-long-token-of-{}", name);
}

/// A manifest's `tokens`, in which each role has a holder of the same name.
std::string tokens_for(std::initializer_list<std::string_view> roles) {
    json::object tokens;
    for (const std::string_view role : roles)
        tokens[role] = {{"sha256", support::sha256_hex(token_of(role))},
                        {"roles", json::array(1, json::value(role))}};
    return R"("tokens": )" + json::serialize(tokens);
}

struct operated_site : served_site {
    /// Sends the signal, and waits until the reload has had this outcome so often.
    void reload(std::string_view outcome, double count = 1) const {
        signal(SIGUSR1);
        const std::string name = fmt::format(R"(reloads_total{{outcome="{}"}})", outcome);
        BOOST_REQUIRE(eventually([&] { return metric(name) == count; }));
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(operation, operated_site)

BOOST_AUTO_TEST_CASE(each_route_needs_its_role) {
    env.erase("BELAY_TOKEN");
    deploy({}, tokens_for({"alerts", "prompt", "read", "approve"}));
    serve({says("done")});
    BOOST_TEST(get("/v1/sessions").status == 401);
    for (const auto& [method, target, roles] :
         {std::tuple<std::string_view, const char*, std::string_view>("GET", "/v1/sessions",
                                                                      "read"),
          {"GET", "/v1/sessions/a", "read"},
          {"GET", "/v1/sessions/a/events", "read"},
          {"GET", "/v1/approvals", "read approve"},
          {"POST", "/v1/sessions", "prompt"},
          {"POST", "/v1/sessions/a/prompts", "prompt"},
          {"POST", "/v1/sessions/a/cancel", "prompt"},
          {"POST", "/v1/sessions/a/approvals/b", "approve"},
          {"POST", "/v1/alerts", "alerts"}})
        for (const std::string_view role : {"alerts", "prompt", "read", "approve"}) {
            token = token_of(role);
            const int status = (method == "GET" ? get(target) : post(target)).status;
            BOOST_TEST((status == 403) == (roles.find(role) == roles.npos), target << role);
            BOOST_TEST(status != 401);
        }
}

BOOST_AUTO_TEST_CASE(the_journal_and_the_hooks_know_who_prompted_and_who_approved) {
    deploy({hook("first", "UserPromptSubmit"), hook("before", "PreToolUse"),
            hook("after", "PostToolUse")},
           tokens_for({"prompt", "approve"}));
    serve({calls("change", "{}"), says("the answer")});
    token = token_of("prompt");
    const std::string route = start_session();

    token = token_of("approve");
    json::array waiting;
    BOOST_REQUIRE(eventually([&] {
        waiting = get("/v1/approvals").fields().at("approvals").as_array();
        return !waiting.empty();
    }));
    const json::object& asked = waiting[0].as_object();
    BOOST_TEST(post(fmt::format("/v1/sessions/{}/approvals/{}", text_field(asked, "session_id"),
                                text_field(asked, "call_id")),
                    R"({"decision": "allow"})")
                   .status == 200);
    BOOST_TEST(get("/v1/approvals").fields().at("approvals").as_array().empty());

    token = api_token;
    const api_response stream = get(route + "/events");
    BOOST_TEST(stream.events("session_start").at(0).at("prompted_by") == "prompt");
    BOOST_TEST(has_fields(stream.events("tool_decision").at(0),
                          R"({"by": "user", "answered_by": "approve"})"));
    for (const char* name : {"first", "before", "after"})
        BOOST_TEST(
            has_fields(received_by(name).at(0), R"({"payload": {"prompted_by": "prompt"}})"));
    BOOST_TEST(
        has_fields(received_by("after").at(0), R"({"payload": {"approved_by": "approve"}})"));

    const std::string shown = belay({"journal", "show", get(route).id()}).out;
    BOOST_TEST(contains(shown, "prompt by prompt"));
    BOOST_TEST(contains(shown, "allow by user approve"));

    token = token_of("prompt"); // Without the `read` role, it must not get the result.
    BOOST_TEST(
        has_fields(post(route + "/cancel").fields(), R"({"state": "idle", "result": null})"));
}

BOOST_AUTO_TEST_CASE(a_reload_reaches_only_new_sessions_and_a_bad_one_changes_nothing) {
    env["WORD"] = "a-secret-word";
    const std::string prompt = R"("system_prompt": "${secret:WORD}", )";
    deploy({}, prompt + tokens_for({"read"}));
    serve({calls("change", R"({"text": "a"})"), says("done")});
    const std::string old_route = start_session();
    const json::object asked =
        await_state(old_route, "awaiting_approval").at("approvals").at(0).as_object();

    deploy({}, prompt + R"("permissions": {"write": "deny"})");
    reload("loaded");
    deploy({}, R"("permissions": {"write": "alow"})");
    reload("refused");
    const api_response stream = get(start_session("a-secret-word") + "/events");
    BOOST_TEST(stream.events("tool_decision").at(0).at("decision") == "deny");
    BOOST_TEST(stream.events("prompt").at(0).at("text") == "[secret:WORD]");

    post(fmt::format("{}/approvals/{}", old_route, text_field(asked, "call_id")),
         R"({"decision": "allow"})");
    await_state(old_route, "idle");
    BOOST_TEST(trace() == "+a -a ");
    token = token_of("read");
    BOOST_TEST(get(old_route).status == 401);
    const program_result ended = stop(SIGTERM);
    BOOST_TEST(ended.exit_code == 0);
    BOOST_TEST(contains(ended.err, "permissions.write"));
}

BOOST_AUTO_TEST_CASE(a_revoked_token_loses_its_open_requests) {
    deploy({}, tokens_for({"read", "prompt"}));
    serve({calls("change", "{}")});
    const std::string route = start_session();
    client prompter(port);
    prompter.send(fmt::format(
        "POST {}/cancel HTTP/1.1\r\nAuthorization: Bearer {}\r\nContent-Length: 2\r\n\r\n", route,
        token_of("prompt")));
    client revoked(port, token_of("read"));
    client kept(port);
    for (client* reader : {&revoked, &kept}) {
        reader->request("GET", route + "/events");
        reader->read("approval_request");
    }
    deploy({});
    reload("loaded");
    prompter.send("{}");
    BOOST_TEST(prompter.read().status / 100 == 4);
    post(route + "/cancel");
    BOOST_TEST(kept.read().events("result").size() == 1U);
    const api_response cut = revoked.read();
    BOOST_TEST(!cut.is_whole);
    BOOST_TEST(cut.events("result").empty());
}

BOOST_AUTO_TEST_CASE(a_reload_refuses_a_library_that_changed_in_place) {
    const std::string bytes = read_text(fixture_plugin("probe"));
    use_manifest(fmt::format(R"({{"version": 1, "plugins": [{{"use": "{}"}}]}})",
                             write("libcopy.so", bytes).native()));
    serve({says("done")});
    std::filesystem::rename(write("next.so", bytes + "new"), path("libcopy.so"));
    reload("refused");
    BOOST_TEST(contains(stop(SIGTERM).err, "libcopy.so has changed"));
}

BOOST_AUTO_TEST_CASE(it_is_live_but_not_ready_while_the_store_is_down) {
    for (const char* folder : {"state/belay/sessions", "state/belay/alerts"}) {
        write(folder, "");
        serve({says("done")});
        BOOST_TEST(get("/healthz").status == 200);
        BOOST_TEST(has_fields(get("/readyz").fields(), R"({"down": ["store"]})"));
        std::filesystem::remove(path(folder));
        BOOST_TEST(eventually([&] { return get("/readyz").status == 200; }));
        stop(SIGTERM);
    }
}

BOOST_AUTO_TEST_CASE(it_is_not_ready_while_an_alert_cannot_be_written) {
    launcher =
        "trap '' XFSZ && ulimit -f 8 &&"; // Room for the store's probe, and not for 20 alerts.
    serve({says("done")});
    std::vector<std::string> storm(20);
    std::ranges::generate(storm, [next = 0]() mutable { return alert(std::to_string(next++)); });
    BOOST_TEST(send(storm).status == 503);
    BOOST_TEST(eventually([&] { return get("/readyz").status == 503; }));
    stop(SIGKILL);
}

BOOST_AUTO_TEST_CASE(it_is_not_ready_while_a_plugin_stays_down) {
    // The log plugin cannot start while a folder has its file's name.
    deploy({R"({"use": "log", "isolation": "process", "config": {"file": "calls.log"}})"});
    serve({says("done")});
    BOOST_TEST(get("/readyz").status == 200);
    std::filesystem::remove(path("calls.log"));
    std::filesystem::create_directory(path("calls.log"));
    BOOST_TEST(eventually([&] {
        const std::string worker =
            read_text(fmt::format("/proc/{0}/task/{0}/children", server->pid()));
        if (!worker.empty())
            ::kill(std::stoi(worker), SIGKILL);
        return contains(get("/readyz").body, "plugin log");
    }));
    std::filesystem::remove(path("calls.log"));
    BOOST_TEST(eventually([&] { return get("/readyz").status == 200; }));
}

BOOST_AUTO_TEST_CASE(idle_connections_are_evicted_unless_they_are_authenticated) {
    serve({says("done")}, {"--max-connections=4", "--client-timeout=600"});
    client known(port);
    known.request("GET", "/v1/sessions");
    known.read();
    std::list<client> silent;
    for (int count = 0; count < 6; ++count)
        silent.emplace_back(port);
    BOOST_TEST(get("/healthz").status == 200);
    known.request("GET", "/v1/sessions");
    BOOST_TEST(known.read().status == 200);
}

BOOST_AUTO_TEST_CASE(a_log_that_nobody_reads_stops_nothing) {
    const json::object look = calls("look", fmt::format(R"({{"text": "{:900}"}})", ""));
    deploy({R"({"use": "log"})"});
    BOOST_REQUIRE(::mkfifo(path("log").c_str(), 0600) == 0);
    launcher = fmt::format("exec 2<>{} &&", path("log").native());
    serve({together(std::vector(100, look)), says("done")}, {"--json"});
    BOOST_TEST(has_fields(await_state(start_session(), "idle"), R"({"result": {"text": "done"}})"));
    BOOST_TEST(stop(SIGTERM).exit_code == 0);
}

BOOST_AUTO_TEST_CASE(the_list_is_newest_first_within_a_second_and_skips_cli_sessions) {
    serve({says("done")});
    std::vector<std::string> routes(5);
    std::ranges::generate(routes, [this] { return start_session(); });
    for (int count = 0; count < 30; ++count)
        write(fmt::format("state/belay/sessions/9999-{}.jsonl", count), "");
    const json::object page = get("/v1/sessions?limit=4").fields();
    for (const json::value& listed : array_field(page, "sessions")) {
        BOOST_TEST(routes.back().ends_with(text_field(listed.as_object(), "id")));
        routes.pop_back();
    }
    BOOST_TEST(routes.size() == 1U);
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
