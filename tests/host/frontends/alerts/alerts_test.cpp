#include "frontends/alerts/alert_book.hpp"
#include "manifest/alert_prompt.hpp"
#include "tests/host/frontends/served_site.hpp"
#include "tests/support/model_server.hpp"

#include <fmt/format.h>

#include <csignal>

namespace belay::test {
namespace {

std::string alert(std::string_view fingerprint, std::string_view start = "2030-01-01T00:00:00Z",
                  std::string_view status = "firing") {
    return fmt::format(R"({{"status": "{}", "fingerprint": "{}", "startsAt": "{}",
                           "labels": {{"alertname": "Down", "namespace": "shop", "pod": "web"}},
                           "annotations": {{"summary": "It is down."}}}})",
                       status, fingerprint, start);
}

std::string webhook(const std::vector<std::string>& alerts) {
    return fmt::format(R"({{"version": "4", "alerts": [{}]}})", fmt::join(alerts, ","));
}

/// "200 started repeat"
std::string told(const http_answer& answer) {
    std::string words = std::to_string(answer.status);
    const json::object fields = answer.fields();
    for (const json::value& item : array_field(fields, "alerts"))
        words.append(" ").append(text_field(item.as_object(), "status"));
    return words;
}

std::string route_of(const http_answer& answer, std::size_t index = 0) {
    return fmt::format("/v1/sessions/{}",
                       text_field(answer.fields().at("alerts").at(index).as_object(), "id"));
}

struct alerted_site : served_site {
    http_answer send(const std::vector<std::string>& alerts) const {
        return post("/v1/alerts", webhook(alerts));
    }
};

/// A scripted reply has 10 tokens in, so it costs a dollar.
constexpr std::string_view priced = R"(, "price": {"input": 100000, "output": 0})";

} // namespace

BOOST_FIXTURE_TEST_SUITE(alerts, alerted_site)

BOOST_AUTO_TEST_CASE(each_firing_alert_has_one_diagnosis_also_across_a_crash) {
    deploy({}, R"("alerts": {"prompt": "{{labels.alertname}} in {{ labels.namespace }}"})");
    serve({says("done")});
    const http_answer first =
        send({alert("a"), alert("a"), alert("b", "", "resolved"), alert("c")});
    BOOST_TEST(told(first) == "200 started repeat resolved started");
    stop(SIGKILL);
    BOOST_TEST(contains(journal_of(route_of(first)), R"("text":"Down in shop")"));

    serve({says("done")});
    const http_answer second = send({alert("a"), alert("a", "2030-01-02T00:00:00Z")});
    BOOST_TEST(told(second) == "200 repeat started");
    BOOST_TEST(route_of(second) == route_of(first));
    BOOST_TEST(told(send({R"({"status": "firing", "labels": {"a": "1", "b": "2"}})",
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
    BOOST_TEST(told(send({alert("a")})) == "200 started");
}

BOOST_AUTO_TEST_CASE(a_partly_accepted_webhook_is_safe_to_send_again) {
    serve({calls("change", "{}")}, {"--max-sessions=1"});
    const http_answer first = send({alert("a"), alert("b")});
    BOOST_TEST(told(first) == "429 started deferred");
    post(route_of(first) + "/cancel");
    BOOST_TEST(told(send({alert("a"), alert("b")})) == "200 repeat started");
}

BOOST_AUTO_TEST_CASE(a_diagnosis_that_was_cut_off_goes_on_by_itself) {
    const std::vector replies{calls("change", "{}"), calls("change", "{}"), says("done")};
    serve(replies, {"--drain=0.01"});
    const std::string route = route_of(send({alert("a")}));
    once(route, "awaiting_approval");
    stop(SIGTERM);
    serve(replies);
    once(route, "awaiting_approval");
    stop(SIGKILL);
    serve(replies);
    BOOST_TEST(has_fields(once(route, "idle"), R"({"result": {"text": "done"}})"));
    BOOST_TEST(told(send({alert("a")})) == "200 repeat");
}

BOOST_AUTO_TEST_CASE(the_daily_cap_counts_those_in_flight_and_outlasts_a_restart) {
    const model_server model({says("done")});
    deploy({}, fmt::format(R"("models": [{}], "limits": {{"max_cost_usd": 1}},
                              "alerts": {{"max_daily_cost_usd": 2}})",
                           model.entry("openai", "scripted", priced)));
    serve({});
    const http_answer storm = send({alert("a"), alert("b"), alert("c")});
    BOOST_TEST(told(storm) == "429 started started deferred");
    once(route_of(storm, 0), "idle");
    once(route_of(storm, 1), "idle");
    stop(SIGKILL);

    serve({});
    BOOST_TEST(contains(send({alert("c")}).body, "max_daily_cost_usd (2) is used up: $2 is spent"));
    BOOST_TEST(contains(get("/metrics").body, "belay_alert_cost_today_usd 2\n"));
    BOOST_TEST(model.requests().size() == 2);
    begin();
}

BOOST_AUTO_TEST_CASE(an_unknown_cost_closes_the_day_and_stops_the_diagnosis) {
    const model_server model({calls("look", "{}")});
    deploy({}, fmt::format(R"("models": [{}], "alerts": {{"max_daily_cost_usd": 100}})",
                           model.entry("openai")));
    serve({});
    BOOST_TEST(has_fields(once(route_of(send({alert("a")})), "idle"),
                          R"({"result": {"outcome": "cancelled", "steps": 1}})"));
    const http_answer next = send({alert("b")});
    BOOST_TEST(told(next) == "429 deferred");
    BOOST_TEST(contains(next.body, "`price`"));
}

BOOST_AUTO_TEST_CASE(a_new_day_has_a_new_budget_and_old_alerts_are_forgotten) {
    frontends::alert_book book({.daily_cap = 2, .reserve = 1, .unknown_cost = 1});
    book.apply({{"type", "started"}, {"session_id", "s"}, {"key", "k"}}, 100);
    book.hold("s");
    book.apply({{"type", "charged"}, {"session_id", "s"}, {"cost_usd", 0.75}}, 100);
    BOOST_TEST(book.has_room());
    book.apply({{"type", "charged"}, {"session_id", "t"}}, 100);
    BOOST_TEST(!book.has_room());
    book.release("s");
    BOOST_TEST(book.has_room());
    book.turn_to(130);
    BOOST_TEST(book.spent_today() == 0);
    BOOST_TEST(book.session_of("k"));
    book.turn_to(131);
    BOOST_TEST(!book.session_of("k"));
}

BOOST_AUTO_TEST_CASE(label_text_stays_text_and_is_bounded) {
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

BOOST_AUTO_TEST_CASE(the_kubernetes_deployment_diagnoses_an_alert_with_no_model_or_a_dead_one) {
    const std::string demo = build_path("share/belay/deployments/kubernetes/demo/snapshot");
    const model_server dead({fails(404, R"({"error": "model 'qwen3:8b' not found"})")});
    env["BELAY_MANIFEST"] = "kubernetes";
    for (const std::string& option : {std::string("--model=none"), "--base-url=" + dead.url()}) {
        serve({}, {option, "--set=kubernetes.snapshot=" + demo});
        const std::string route =
            route_of(send({fmt::format(R"({{"status": "firing", "fingerprint": "{}",
            "labels": {{"alertname": "KubePodCrashLooping", "namespace": "shop",
                        "pod": "checkout-6d9f7c5b84-x2kqp"}}}})",
                                       option)}));
        BOOST_TEST(has_fields(once(route, "idle"), R"({"result": {"no_model": true, "output": {
            "status": "confirmed", "cause": "liveness_probe_failing", "target": {"name": "checkout"}}}})"));
        stop(SIGTERM);
    }
    BOOST_TEST(dead.requests().size() == 1U);
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
