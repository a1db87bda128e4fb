#include "frontends/alerts/alert_budget.hpp"
#include "manifest/alert_prompt.hpp"
#include "support/json/fields.hpp"
#include "tests/host/frontends/served_site.hpp"
#include "tests/support/model_server.hpp"

#include <fmt/format.h>

#include <csignal>

namespace belay::test {
namespace {

/// A scripted reply has 10 tokens in, so it costs a dollar.
constexpr std::string_view priced = R"(, "price": {"input": 100000, "output": 0})";

} // namespace

BOOST_FIXTURE_TEST_SUITE(alerts, served_site)

BOOST_AUTO_TEST_CASE(each_firing_alert_has_one_diagnosis_also_across_a_crash) {
    deploy({}, R"("alerts": {"prompt": "{{labels.alertname}} in {{ labels.namespace }}"})");
    serve({says("done")});
    const api_response first =
        send({alert("a"), alert("a"), alert("b", "", "resolved"), alert("c")});
    BOOST_TEST(describe_receipts(first) == "200 started repeat resolved started");
    stop(SIGKILL);

    serve({says("done"), says("done")}); // The kill may come between a reply and its result.
    await_state(route_of(first, 3), "idle");
    BOOST_TEST(contains(journal_of(route_of(first, 3)), R"("text":"Down in shop")"));
    const api_response second = send({alert("a"), alert("a", "2030-01-02T00:00:00Z")});
    BOOST_TEST(describe_receipts(second) == "200 repeat started");
    BOOST_TEST(route_of(second) == route_of(first));
    BOOST_TEST(
        describe_receipts(send({R"({"status": "firing", "labels": {"a": "1", "b": "2"}})",
                                R"({"status": "firing", "labels": {"b": "2", "a": "1"}})"})) ==
        "200 started repeat");
}

BOOST_AUTO_TEST_CASE(two_senders_at_once_start_one_diagnosis) {
    serve({says("done")});
    client first(port);
    first.request("POST", "/v1/alerts", webhook({alert("a")}));
    BOOST_TEST(route_of(send({alert("a")})) == route_of(first.read()));
}

BOOST_AUTO_TEST_CASE(a_bad_webhook_starts_nothing) {
    serve({says("done")});
    BOOST_TEST(post("/v1/alerts", "{}").status == 400);
    for (const std::string bad : {"1", R"({"status": "firing"})", R"({"fingerprint": "b"})"})
        BOOST_TEST(contains(send({alert("a"), bad}).body, "alerts[1]"));
    BOOST_TEST(describe_receipts(send({alert("a")})) == "200 started");
}

BOOST_AUTO_TEST_CASE(a_webhook_may_be_larger_than_other_requests) {
    serve({says("done")}, {"--max-body-bytes=100"});
    BOOST_TEST(describe_receipts(send({alert("a"), alert("b")})) == "200 started started");
    BOOST_TEST(send(std::vector(100, alert("c"))).status == 413);
}

BOOST_AUTO_TEST_CASE(alerts_wait_their_turn_and_a_full_queue_answers_503) {
    deploy({}, R"("alerts": {"max_queued": 4})");
    serve({calls("look", R"({"act": "wait_for_stop", "text": "a"})")});
    const api_response storm = send({alert("a"), alert("b"), alert("c"), alert("d"), alert("e")});
    BOOST_TEST(describe_receipts(storm) == "503 started started started started deferred");
    BOOST_REQUIRE(eventually([&] { return trace() == "+a +a "; }));
    BOOST_TEST(has_fields(get(route_of(storm, 2)).fields(), R"({"state": "queued"})"));
    BOOST_TEST(metric("alert_queue_depth") == 2);
    BOOST_TEST(eventually([&] { return metric("alert_queue_age_seconds") > 0; }));
    BOOST_TEST(post(route_of(storm, 2) + "/prompts", R"({"prompt": "x"})").status == 409);

    client reader(port);
    reader.request("GET", route_of(storm, 3) + "/events");
    BOOST_TEST(has_fields(post(route_of(storm, 3) + "/cancel").fields(),
                          R"({"state": "idle", "result": {"outcome": "cancelled"}})"));
    BOOST_TEST(reader.read().events().back().at("outcome") == "cancelled");
    post(route_of(storm, 0) + "/cancel");
    await_state(route_of(storm, 2), "running");
    BOOST_TEST(describe_receipts(send({alert("a"), alert("d"), alert("e")})) ==
               "200 repeat repeat started");
}

BOOST_AUTO_TEST_CASE(an_alert_that_awaits_approval_frees_its_concurrency_slot) {
    deploy({}, R"("alerts": {"max_concurrent": 1})");
    serve({calls("change", "{}")});
    await_state(route_of(send({alert("a"), alert("b")}), 1), "awaiting_approval");
}

BOOST_AUTO_TEST_CASE(a_failed_diagnosis_is_tried_again_and_has_one_result) {
    const model_server model({fails(503, "overloaded"), says("the cause")});
    deploy({}, fmt::format(R"("models": [{}])",
                           model.entry("openai", "scripted", R"(, "max_retries": 0)")));
    serve({});
    const api_response stream = get(route_of(send({alert("a")})) + "/events");
    BOOST_TEST(contains(text_field(stream.events("note").at(0), "text"), "attempt 1 of 10 failed"));
    BOOST_TEST_REQUIRE(stream.events("result").size() == 1U);
    BOOST_TEST(stream.events("result")[0].at("text") == "the cause");
    BOOST_TEST(metric("alert_retries_total") == 1);
}

BOOST_AUTO_TEST_CASE(an_alert_is_retried_if_a_prompt_hook_fails) {
    deploy({hook("flaky", "UserPromptSubmit", R"({"act": "fail"})")});
    serve({says("done")});
    const std::string route = route_of(send({alert("a")}));
    BOOST_REQUIRE(eventually([&] { return metric("alert_retries_total") > 0; }));
    stop(SIGTERM);
    deploy({});
    serve({says("done")});
    BOOST_TEST(has_fields(await_state(route, "idle"), R"({"result": {"text": "done"}})"));
    BOOST_TEST(contains(journal_of(route), "flaky: its UserPromptSubmit hook failed"));
}

BOOST_AUTO_TEST_CASE(a_full_disk_uses_up_no_attempt) {
    deploy({}, R"("alerts": {"prompt": "go"})");
    launcher = "trap '' XFSZ && ulimit -f 1 &&"; // Room for the alert, and none for a session.
    serve({says("done")});
    const std::string route = route_of(send({alert("a")}));
    BOOST_REQUIRE(eventually([&] { return metric("alert_queue_age_seconds") > 0.5; }));
    BOOST_TEST(metric("alert_retries_total") == 0);
    stop(SIGKILL);
    launcher.clear();
    serve({says("done")});
    BOOST_TEST(has_fields(await_state(route, "idle"), R"({"result": {"text": "done"}})"));
}

BOOST_AUTO_TEST_CASE(an_alert_that_got_no_diagnosis_is_not_deduplicated) {
    deploy({}, R"("limits": {"max_steps": 1})");
    serve({calls("look", "{}")});
    BOOST_TEST(has_fields(await_state(route_of(send({alert("a")})), "idle"),
                          R"({"result": {"outcome": "limit"}})"));
    BOOST_TEST(eventually([&] { return describe_receipts(send({alert("a")})) == "200 started"; }));
}

BOOST_AUTO_TEST_CASE(an_alert_that_keeps_killing_the_server_ends_in_an_error) {
    deploy({hook("fatal", "UserPromptSubmit", R"({"act": "exit"})")});
    serve({says("done")});
    client sender(port);
    sender.request("POST", "/v1/alerts", webhook({alert("a")}));
    server->wait();
    for (int attempt = 2; attempt <= 10; ++attempt)
        belay({"serve", "--listen=127.0.0.1:0", replay_option({says("done")})});
    serve({says("done")});
    BOOST_TEST(
        eventually([&] { return contains(get("/v1/sessions").body, R"("outcome":"error")"); }));
    BOOST_TEST(received_by("fatal").size() == 10U);
}

BOOST_AUTO_TEST_CASE(an_alert_whose_journal_is_destroyed_does_not_wait_for_ever) {
    serve({calls("change", "{}")});
    const std::string route = route_of(send({alert("a")}));
    const std::string id(text_field(await_state(route, "awaiting_approval"), "id"));
    stop(SIGKILL);
    write("state/belay/sessions/" + id + ".jsonl", std::string(100, '\0') + '\n');
    const std::filesystem::path queue =
        *std::filesystem::directory_iterator(path("state/belay/alerts"));
    const json::object nine_attempts{{"type", "postponed"}, {"session_id", id}, {"attempts", 9}};
    write(queue.native(), read_text(queue) + json::serialize(nine_attempts) + '\n');

    serve({says("done")});
    BOOST_TEST(eventually([&] { return describe_receipts(send({alert("a")})) == "200 started"; }));
    BOOST_TEST(contains(stop(SIGTERM).err, "is given up"));
}

BOOST_AUTO_TEST_CASE(the_queue_holds_no_secret_and_with_redact_no_credential) {
    deploy({R"({"use": "redact"})"});
    serve({says("done")});
    await_state(route_of(send({fmt::format(R"({{"status": "firing", "labels": {{
        "a": "{}", "b": "postgres://app:hunter2@db"}}}})",
                                           api_token)})),
                "idle");
    const std::string stored =
        read_text(*std::filesystem::directory_iterator(path("state/belay/alerts")));
    BOOST_TEST(contains(stored, "postgres://app:"));
    BOOST_TEST(lacks(stored, "hunter2"));
    BOOST_TEST(lacks(stored, api_token));
}

BOOST_AUTO_TEST_CASE(an_interrupted_diagnosis_resumes_after_a_restart) {
    const std::vector replies{calls("change", "{}"), calls("change", "{}"), says("done")};
    serve(replies, {"--drain=0.01"});
    const std::string route = route_of(send({alert("a")}));
    await_state(route, "awaiting_approval");
    stop(SIGTERM);
    serve(replies);
    await_state(route, "awaiting_approval");
    stop(SIGKILL);
    serve(replies);
    BOOST_TEST(has_fields(await_state(route, "idle"), R"({"result": {"text": "done"}})"));
    BOOST_TEST(get(route + "/events").events("result").size() == 1U);
    BOOST_TEST(describe_receipts(send({alert("a")})) == "200 repeat");
}

BOOST_AUTO_TEST_CASE(the_daily_cap_counts_running_diagnoses_and_survives_a_restart) {
    const model_server model({says("done")});
    deploy({}, fmt::format(R"("models": [{}], "limits": {{"max_cost_usd": 1}},
                              "alerts": {{"max_daily_cost_usd": 2}})",
                           model.entry("openai", "scripted", priced)));
    serve({});
    const api_response storm = send({alert("a"), alert("b"), alert("c")});
    BOOST_TEST(describe_receipts(storm) == "200 started started started");
    await_state(route_of(storm, 0), "idle");
    await_state(route_of(storm, 1), "idle");
    BOOST_TEST(
        has_fields(await_state(route_of(storm, 2), "idle"), R"({"result": {"outcome": "limit"}})"));
    stop(SIGTERM);

    serve({});
    BOOST_TEST(contains(send({alert("c")}).body, "max_daily_cost_usd (2) is used up: $2 is spent"));
    BOOST_TEST(contains(get("/metrics").body, "belay_alert_cost_today_usd 2\n"));
    BOOST_TEST(model.requests().size() == 2);
    start_session();
}

BOOST_AUTO_TEST_CASE(an_unknown_cost_uses_up_the_daily_cap_and_stops_the_diagnosis) {
    const model_server model({calls("look", "{}")});
    deploy({}, fmt::format(R"("models": [{}], "alerts": {{"max_daily_cost_usd": 100}})",
                           model.entry("openai")));
    serve({});
    BOOST_TEST(has_fields(await_state(route_of(send({alert("a")})), "idle"),
                          R"({"result": {"outcome": "cancelled", "steps": 1}})"));
    const api_response next = send({alert("b")});
    BOOST_TEST(describe_receipts(next) == "429 deferred");
    BOOST_TEST(contains(next.body, "`price`"));
}

BOOST_AUTO_TEST_CASE(a_running_diagnosis_counts_with_its_reserved_cost) {
    const frontends::alert_budget budget{.daily_cap = 2, .reserve = 1, .unknown_cost = 1};
    BOOST_TEST(budget.has_room({.known_usd = 0.75, .running_usd = {0.75}}));
    BOOST_TEST(!budget.has_room({.known_usd = 0.75, .unpriced = 1, .running_usd = {0.75}}));
    BOOST_TEST(budget.has_room({.known_usd = 0.75, .unpriced = 1}));
}

BOOST_AUTO_TEST_CASE(label_text_is_escaped_and_bounded) {
    json::object labels{{"a", "{{labels.b}}\n\x1b\""}, {"b", std::string(100000, 'x')}};
    const auto fill = [&](std::string_view pattern) {
        return *manifest::fill_alert_prompt(pattern, {{"labels", labels}});
    };
    BOOST_TEST(fill("<{{labels.a}}{{labels.none}}>").starts_with("<{{labels.b}}\\n"));
    BOOST_TEST(lacks(fill("{{labels.a}}{{labels}}"), "\x1b"));
    BOOST_TEST(fill("{{labels.b}}").size() < 1100);
    for (int index = 0; index < 10000; ++index)
        labels[std::to_string(index)] = "value";
    BOOST_TEST(fill("{{labels}}").size() < 11000);
    BOOST_TEST(json::parse(fill("{{labels}}")).at("a") == labels.at("a"));
}

BOOST_AUTO_TEST_CASE(a_mistake_in_the_template_is_found_by_check) {
    for (const std::string_view pattern : {"{{ .Labels.pod }}", "{{labels"}) {
        deploy({}, fmt::format(R"("alerts": {{"prompt": "{}"}})", pattern));
        const program_result checked = belay({"check"});
        BOOST_TEST(checked.exit_code == 2);
        BOOST_TEST(contains(checked.err, "alerts.prompt"));
    }
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
