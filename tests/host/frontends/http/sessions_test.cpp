#include "schema/validator.hpp"
#include "tests/host/frontends/served_site.hpp"

#include <csignal>
#include <set>

namespace belay::test {
namespace {

constexpr std::string_view allow = R"({"decision": "allow"})";
constexpr std::string_view again = R"({"prompt": "again"})";

json::object waits(std::string_view tool = "look") {
    return calls(tool, R"({"act": "wait_for_stop", "text": "a"})");
}

json::object runs(std::string_view script) {
    return calls("look", json::serialize(json::object{{"act", "spawn"}, {"text", script}}));
}

std::string approval_route(const std::string& route, const json::object& session) {
    const json::object& asked = session.at("approvals").at(0).as_object();
    return fmt::format("{}/approvals/{}", route, text_field(asked, "call_id"));
}

void check_has_no_gaps(const std::vector<json::object>& events) {
    std::int64_t expected = 0;
    for (const json::object& event : events)
        if (event.contains("seq"))
            BOOST_TEST(event.at("seq") == expected++);
    BOOST_TEST(events.back().at("type") == "result");
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(sessions, served_site)

BOOST_AUTO_TEST_CASE(a_session_runs_and_goes_on_after_a_restart) {
    const std::vector replies{says("one"), says("two"), says("three")};
    serve(replies);
    const std::string route = start_session();
    BOOST_TEST(get(route + "/events").events().back().at("text") == "one");
    BOOST_TEST(post(route + "/prompts", again).status == 202);
    BOOST_TEST(has_fields(await_state(route, "idle"), R"({"result": {"text": "two"}})"));
    BOOST_TEST(stop(SIGTERM).exit_code == 0);

    serve(replies);
    BOOST_TEST(has_fields(get(route).fields(), R"({"state": "idle", "result": {"text": "two"}})"));
    BOOST_TEST(post(route + "/prompts", again).status == 202);
    const api_response stream = get(route + "/events");
    check_has_no_gaps(stream.events());
    BOOST_TEST(stream.events("result").size() == 3);
    BOOST_TEST(belay({"journal", "verify", get(route).id()}).exit_code == 0);
}

BOOST_AUTO_TEST_CASE(an_acknowledged_prompt_is_stored_as_the_hooks_rewrote_it) {
    deploy({hook("mask", "UserPromptSubmit",
                 R"({"when": "hunter2", "answer": {"prompt": "masked"}},
                    {"when": "wrong", "answer": {"decision": "refuse", "reason": "no"}})")});
    serve({waits()});
    const std::string refused = start_session("wrong");
    const std::string route = start_session("hunter2");
    stop(SIGKILL);
    BOOST_TEST(contains(journal_of(route), R"("text":"masked")"));
    BOOST_TEST(lacks(journal_of(route), "hunter2"));
    BOOST_TEST(contains(journal_of(refused), R"("outcome":"refusal")"));
}

BOOST_AUTO_TEST_CASE(a_prompt_that_was_never_stored_is_not_acknowledged) {
    deploy({hook("slow", "UserPromptSubmit", R"({"act": "forget"})")});
    serve({says("done")}, {"--drain=0.01"});
    client caller(port);
    caller.request("POST", "/v1/sessions", again);
    BOOST_REQUIRE(eventually([&] { return std::filesystem::exists(path("slow.jsonl")); }));
    signal(SIGTERM);
    BOOST_TEST(caller.read().status == 503);
}

BOOST_AUTO_TEST_CASE(a_killed_session_is_interrupted_and_repeats_no_effect) {
    deploy({}, R"("permissions": {"write": "allow"})");
    const std::vector replies{waits("change"), says("done")};
    serve(replies);
    const std::string route = start_session();
    BOOST_REQUIRE(eventually([&] { return trace() == "+a "; }));
    stop(SIGKILL);

    serve(replies);
    BOOST_TEST(has_fields(get(route).fields(), R"({"state": "interrupted", "result": null})"));
    BOOST_TEST(get(route + "/events").events().back().at("type") == "tool_start");
    BOOST_TEST(post(route + "/prompts", again).status == 202);
    BOOST_TEST(contains(get(route + "/events").body, "unknown effect"));
    BOOST_TEST(trace() == "+a ");
}

BOOST_AUTO_TEST_CASE(events_are_live_and_resume_from_an_id) {
    serve({calls("change", "{}"), says("done")});
    const std::string route = start_session();
    client reader(port);
    reader.request("GET", route + "/events");
    BOOST_TEST(!reader.read("approval_request").is_whole);
    post(approval_route(route, await_state(route, "awaiting_approval")), allow);

    const api_response live = reader.read();
    BOOST_TEST(live.is_whole);
    BOOST_TEST(contains(live.headers.at("content-type"), "text/event-stream"));
    BOOST_TEST(contains(live.body, "\n\nevent: text_delta\n"));
    check_has_no_gaps(live.events());

    const api_response rest = get(route + "/events", "Last-Event-ID: 2\r\n");
    BOOST_TEST(rest.body.starts_with("id: 3\n"));
    BOOST_TEST(rest.events().back() == live.events().back());
    BOOST_TEST(get(route + "/events", "Last-Event-ID: 999\r\n").body.empty());
    BOOST_TEST(get(route + "/events", "Last-Event-ID: x\r\n").status == 400);
}

BOOST_AUTO_TEST_CASE(a_slow_reader_delays_nothing_and_misses_no_stored_event) {
    const json::object flood = calls("look", R"({"act": "flood"})");
    serve({calls("change", "{}"), flood, flood, says("done")});
    const std::string route = start_session();
    client reader(port);
    reader.request("GET", route + "/events");
    reader.read("approval_request");
    post(approval_route(route, await_state(route, "awaiting_approval")), allow);
    await_state(route, "idle");
    check_has_no_gaps(reader.read().events());
}

BOOST_AUTO_TEST_CASE(a_client_that_stops_reading_is_disconnected) {
    const json::object flood = calls("look", R"({"act": "flood"})");
    serve({flood, flood, says("done")}, {"--client-timeout=1"});
    const std::string route = start_session();
    await_state(route, "idle");
    client reader(port);
    reader.request("GET", route + "/events");
    reader.read("session_start");
    BOOST_TEST(eventually([&] { return contains(get("/metrics").body, "belay_event_streams 0"); }));
    BOOST_TEST(!reader.read().is_whole);
}

BOOST_AUTO_TEST_CASE(a_person_allows_and_denies) {
    serve({calls("change", R"({"text": "a"})"), calls("change", R"({"text": "b"})"), says("done")});
    const std::string route = start_session();
    const std::string first = approval_route(route, await_state(route, "awaiting_approval"));
    BOOST_TEST(contains(get("/metrics").body, "belay_approvals_pending 1\n"));
    BOOST_TEST(post(first, R"({"decision": "yes"})").status == 400);
    BOOST_TEST(post(first + "x", allow).status == 404);
    BOOST_TEST(trace() == "");
    BOOST_TEST(post(first, allow).status == 200);
    BOOST_TEST(contains(journal_of(route), R"("decision":"allow","by":"user")"));

    const std::string second = approval_route(route, await_state(route, "awaiting_approval"));
    BOOST_TEST(post(first, allow).status == 404);
    BOOST_TEST(post(second, R"({"decision": "deny"})").status == 200);
    BOOST_TEST(contains(journal_of(route), R"("decision":"deny","by":"user")"));
    await_state(route, "idle");
    BOOST_TEST(trace() == "+a -a ");
    BOOST_TEST(contains(get("/metrics").body, "belay_tool_decisions_total{decision=\"deny\"} 1\n"));
}

BOOST_AUTO_TEST_CASE(a_waiting_approval_shows_no_credential) {
    const std::string issued = std::string("ghp_") + "Zx81Lq0aB7mN4vC2kD9sE6tF3uG5wH1yJ8rP";
    write("workspace/app.conf", "port=1\nDB_PASSWORD=hunter2\n");
    deploy({R"({"use": "files"})", R"({"use": "redact"})"});
    const json::object edit{
        {"file_path", "app.conf"}, {"old_string", "port=1"}, {"new_string", issued}};
    serve({calls("read_file", R"({"file_path": "app.conf"})"),
           calls("edit_file", json::serialize(edit))});
    const std::string route = start_session();
    await_state(route, "awaiting_approval");
    for (const api_response& shown : {get(route), get("/v1/approvals")}) {
        BOOST_TEST(contains(shown.body, "DB_PASSWORD=[redacted:password]"));
        BOOST_TEST(lacks(shown.body, "hunter2"));
        BOOST_TEST(lacks(shown.body, issued));
    }
    stop(SIGKILL);
}

BOOST_AUTO_TEST_CASE(an_unanswered_approval_is_a_denial) {
    serve({calls("change", "{}"), says("done")}, {"--approval-timeout=0.05"});
    const api_response stream = get(start_session() + "/events");
    const json::object decided = stream.events("tool_decision").at(0);
    BOOST_TEST(has_fields(decided, R"({"decision": "deny", "by": "permissions"})"));
    BOOST_TEST(contains(text_field(decided, "reason"), "nobody answered"));
    BOOST_TEST(stream.events("result").at(0).at("outcome") == "answer");
    BOOST_TEST(trace() == "");
}

BOOST_AUTO_TEST_CASE(sessions_in_flight_are_bounded_and_can_be_cancelled) {
    serve({waits()}, {"--max-sessions=1"});
    const std::string route = start_session();
    const api_response refused = post("/v1/sessions", again);
    BOOST_TEST(refused.status == 429);
    BOOST_TEST(refused.headers.contains("retry-after"));
    BOOST_TEST(post(route + "/prompts", again).status == 409);
    for (int time = 0; time < 2; ++time)
        BOOST_TEST(has_fields(post(route + "/cancel").fields(),
                              R"({"state": "idle", "result": {"outcome": "cancelled"}})"));
    start_session();
}

BOOST_AUTO_TEST_CASE(children_wait_their_turn) {
    serve({runs("mkdir turn && sleep 0.1 && rmdir turn && echo alone"), says("done")},
          {"--max-children=1"});
    for (const std::string& route : {start_session(), start_session(), start_session()})
        BOOST_TEST(get(route + "/events").events("tool_result").at(0).at("content") == "alone\n");
}

BOOST_AUTO_TEST_CASE(a_child_gets_neither_the_token_nor_the_raised_limit) {
    env["COPY"] = api_token;
    const json::object look = runs(
        "env; for i in $(seq 100); do [ $(ulimit -Sn) = 1024 ] || sleep 0.1; done; ulimit -Sn");
    serve({look, says("done")});
    const api_response stream = get(start_session(fmt::format("it is {}", api_token)) + "/events");
    BOOST_TEST(stream.events("prompt").at(0).at("text") == "it is [secret:BELAY_TOKEN]");
    const std::string printed(text_field(stream.events("tool_result").at(0), "content"));
    BOOST_TEST(printed.ends_with("\n1024\n"));
    for (const std::string& environment : {printed, run({look, says("done")}).content()}) {
        BOOST_TEST(contains(environment, "HOME="));
        BOOST_TEST(lacks(environment, "BELAY_TOKEN"));
        BOOST_TEST(lacks(environment, "COPY"));
    }
}

BOOST_AUTO_TEST_CASE(sigterm_lets_sessions_finish_and_takes_no_more) {
    serve({calls("change", "{}"), says("done")}, {"--drain=600"});
    const std::string route = start_session();
    const std::string approval = approval_route(route, await_state(route, "awaiting_approval"));
    client reader(port);
    reader.request("GET", route + "/events");
    const client idle(port);
    signal(SIGTERM);
    BOOST_REQUIRE(eventually([&] { return get("/healthz").status == 503; }));
    BOOST_TEST(post("/v1/sessions", again).status == 503);
    BOOST_TEST(post(approval, allow).status == 200);
    BOOST_TEST(reader.read().events().back().at("outcome") == "answer");
    BOOST_TEST(server->wait().exit_code == 0);
}

BOOST_AUTO_TEST_CASE(a_second_signal_cancels) {
    serve({waits()}, {"--drain=600"});
    const std::string route = start_session();
    signal(SIGTERM);
    BOOST_REQUIRE(eventually([&] { return get("/healthz").status == 503; }));
    BOOST_TEST(stop(SIGINT).exit_code == 0);
    BOOST_TEST(contains(journal_of(route), R"("outcome":"cancelled")"));
}

BOOST_AUTO_TEST_CASE(the_list_is_paged_and_all_answers_fit_the_openapi_file) {
    serve({calls("change", "{}")});
    const auto check_fits = [&](const json::object& answer, std::string_view name) {
        const auto schema = schema::validator::compile(
            json::object{{"components", get("/openapi.json").fields().at("components")},
                         {"$ref", fmt::format("#/components/schemas/{}", name)}});
        BOOST_TEST(schema->validate(answer).empty(), answer);
        BOOST_TEST(!schema->validate(json::object()).empty());
    };
    std::set<std::string> made{start_session(), start_session(), start_session()};
    check_fits(await_state(*made.begin(), "awaiting_approval"), "Session");
    check_fits(post(*made.begin() + "/cancel").fields(), "Session");
    check_fits(get("/v1/sessions?limit=0").fields(), "Error");

    const json::object first = get("/v1/sessions?limit=2").fields();
    const json::object last =
        get(fmt::format("/v1/sessions?before={}", text_field(first, "next"))).fields();
    BOOST_TEST(last.at("next").is_null());
    for (const json::object& page : {first, last}) {
        check_fits(page, "Page");
        for (const json::value& item : array_field(page, "sessions")) {
            BOOST_TEST(made.rbegin()->ends_with(text_field(item.as_object(), "id")));
            made.erase(*made.rbegin());
        }
    }
    BOOST_TEST(made.empty());
    check_fits(
        post("/v1/alerts", R"({"alerts": [{"status": "firing", "fingerprint": "a"}]})").fields(),
        "Receipts");
}

BOOST_AUTO_TEST_CASE(cli_sessions_are_hidden_but_alert_sessions_of_0_1_are_served) {
    const auto stored_id = [&] {
        return field_or<std::string>(run({says("one")}).event("result"), "session_id");
    };
    const std::string of_terminal = stored_id();
    const std::string of_alert = stored_id(); // Like any journal of release 0.1, it has no origin.
    write("state/belay/alerts/2020-01-01.jsonl",
          R"({"type":"started","session_id":")" + of_alert + "\"}\n");
    serve({says("done")});
    const std::string route = "/v1/sessions/" + of_terminal;
    BOOST_TEST(get(route).status == 404);
    BOOST_TEST(get(route + "/events").status == 404);
    BOOST_TEST(post(route + "/prompts", R"({"prompt": "more"})").status == 404);
    BOOST_TEST(lacks(get("/v1/sessions").body, of_terminal));
    BOOST_TEST(contains(get("/v1/sessions").body, of_alert));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
