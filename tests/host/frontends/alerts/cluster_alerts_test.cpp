// Alerts in the bundled `kubernetes` deployment.
#include "support/json/fields.hpp"
#include "tests/host/frontends/served_site.hpp"
#include "tests/support/model_server.hpp"

#include <fmt/format.h>

#include <atomic>
#include <csignal>

namespace belay::test {
namespace {

std::string pod_alert(std::string_view ns, std::string_view pod) {
    return fmt::format(R"({{"status": "firing", "labels": {{"alertname": "KubePodNotReady",
                           "namespace": "{}", "pod": "{}"}}}})",
                       ns, pod);
}

std::string kubeconfig_for(const http_server& api) {
    return fmt::format(R"({{"current-context": "c",
        "contexts": [{{"name": "c", "context": {{"cluster": "c"}}}}],
        "clusters": [{{"name": "c", "cluster": {{"server": "{}"}}}}]}})",
                       api.url());
}

/// An API server with the objects of tests/fixtures/dead_node.json.
void serve_dead_node(const received_request& request, responder& client) {
    static const json::value all =
        json::parse(read_text(source_path("tests/fixtures/dead_node.json")));
    const std::string path = request.target.substr(0, request.target.find('?'));
    json::array items;
    for (const json::value& item : list_at(all, "items")) {
        const std::string_view ns = text_at(item, "metadata.namespace");
        const std::string list = ns.empty() ? "/v1/nodes" : fmt::format("/{}/pods", ns);
        if (path.ends_with(fmt::format("{}/{}", list, text_at(item, "metadata.name"))))
            return client.reply(200, json::serialize(item));
        if (path.ends_with(list))
            items.push_back(item);
    }
    client.reply(200, json::serialize(json::object{{"items", items}}));
}

/// A server whose cluster stops answering once it has had this many more requests.
struct cluster_site : served_site {
    cluster_site() {
        write("home/.kube/config", kubeconfig_for(api));
        env["BELAY_MANIFEST"] = "kubernetes";
    }

    json::object diagnosis_of(const std::string& one) const {
        return await_state(route_of(send({one})), "idle");
    }

    std::atomic<int> answers_left = 1'000'000;
    http_server api{[this](const received_request& request, responder& client) {
        if (answers_left-- > 0)
            return serve_dead_node(request, client);
        client.reply(500, R"({"message": "etcdserver: request timed out"})");
    }};
};

constexpr auto blames_node = R"({"result": {"output": {"cause": "node_not_ready"}}})";

} // namespace

BOOST_FIXTURE_TEST_SUITE(cluster_alerts, cluster_site)

BOOST_AUTO_TEST_CASE(the_kubernetes_deployment_diagnoses_an_alert_with_no_model_or_a_dead_one) {
    const std::string demo = build_path("share/belay/deployments/kubernetes/demo/snapshot");
    const model_server dead({fails(404, R"({"error": "model 'qwen3:8b' not found"})")});
    for (const std::string& option : {std::string("--model=none"), "--base-url=" + dead.url()}) {
        std::filesystem::remove_all(path("state/belay")); // Or the two would share a diagnosis.
        serve({}, {option, "--set=kubernetes.snapshot=" + demo});
        const std::string route =
            route_of(send({fmt::format(R"({{"status": "firing", "fingerprint": "{}",
            "labels": {{"alertname": "KubePodCrashLooping", "namespace": "shop",
                        "pod": "checkout-6d9f7c5b84-x2kqp"}}}})",
                                       option)}));
        BOOST_TEST(
            has_fields(await_state(route, "idle"), R"({"result": {"no_model": true, "output": {
            "status": "confirmed", "cause": "liveness_probe_failing", "target": {"name": "checkout"}}}})"));
        stop(SIGTERM);
    }
    BOOST_TEST(dead.requests().size() == 1U);
}

BOOST_AUTO_TEST_CASE(alerts_with_one_root_cause_share_a_session_and_all_share_their_reads) {
    serve({}, {"--model=none"});
    std::vector alerts{pod_alert("shop", "a"), pod_alert("shop", "b"), pod_alert("mail", "c"),
                       pod_alert("shop", "hungry")};
    for (int number = 0; number < 12; ++number)
        alerts.push_back(pod_alert("shop", fmt::format("gone-{}", number)));
    alerts.emplace_back(R"({"status": "firing", "labels": {"alertname": "KubeNodeNotReady",
                            "namespace": "monitoring", "node": "dead"}})");
    const api_response storm = send(alerts);
    std::vector<json::object> sessions;
    sessions.reserve(alerts.size());
    for (std::size_t index = 0; index < alerts.size(); ++index)
        sessions.push_back(await_state(route_of(storm, index), "idle"));

    BOOST_TEST(has_fields(sessions[0], blames_node));
    BOOST_TEST((sessions[1] == sessions[0] && sessions[2] == sessions[0]));
    BOOST_TEST(sessions.back() == sessions[0]);
    BOOST_TEST(has_fields(sessions[3], R"({"result": {"output": {"cause": "oom_killed"}}})"));
    BOOST_TEST(get("/v1/sessions").fields().at("sessions").as_array().size() == 14U);
    BOOST_TEST(metric("alerts_shared_total") == 3);
    BOOST_TEST(describe_receipts(send({alerts[1]})) == "200 repeat");
    BOOST_TEST(std::ranges::count_if(api.requests(), [](const received_request& request) {
                   return request.target.find("/shop/pods?") != std::string::npos;
               }) < 14);
}

// In each namespace, the Service has a pod on the dead node and one that runs out of memory.
BOOST_AUTO_TEST_CASE(an_alert_with_two_causes_shares_only_a_diagnosis_that_names_both) {
    const auto service_alert = [](std::string_view ns) {
        return fmt::format(
            R"({{"status": "firing", "labels": {{"alertname": "Down", "namespace": "{}",
                                                 "service": "web"}}}})",
            ns);
    };
    const std::string snapshot = source_path("tests/fixtures/two_causes.json");
    std::vector shop{pod_alert("shop", "stranded"), service_alert("shop")};
    for (int order = 0; order < 2; ++order, std::ranges::reverse(shop)) {
        std::filesystem::remove_all(path("state/belay"));
        serve({}, {"--model=none", "--set=kubernetes.snapshot=" + snapshot});
        const json::object shared = diagnosis_of(shop[0]);
        BOOST_TEST(has_fields(shared, blames_node));
        BOOST_TEST(contains(text_at(shared, "result.text"), "shop/hungry"));
        BOOST_TEST(diagnosis_of(shop[1]) == shared);
        BOOST_TEST(diagnosis_of(pod_alert("mail", "stranded")) == shared);
        BOOST_TEST(
            contains(text_at(diagnosis_of(service_alert("mail")), "result.text"), "mail/hungry"));
        BOOST_TEST(has_fields(diagnosis_of(pod_alert("shop", "hungry")),
                              R"({"result": {"output": {"cause": "oom_killed"}}})"));
        stop(SIGTERM);
    }
}

BOOST_AUTO_TEST_CASE(alerts_leave_a_resumed_diagnosis_only_if_its_cause_has_changed) {
    const http_server silent([](const received_request&, responder& client) { client.stall(); });
    for (const bool has_changed : {false, true}) {
        std::filesystem::remove_all(path("state/belay"));
        json::value cluster = json::parse(read_text(source_path("tests/fixtures/dead_node.json")));
        const std::string snapshot = "--set=kubernetes.snapshot=" + path("cluster.json").native();
        write("cluster.json", json::serialize(cluster));
        serve({}, {"--base-url=" + silent.url(), snapshot});
        const std::string leader = route_of(send({pod_alert("shop", "a")}));
        await_state(leader, "running");
        const api_response others = send({pod_alert("shop", "b"), pod_alert("mail", "c")});
        BOOST_REQUIRE(eventually([&] { return metric("alerts_shared_total") == 2; }));
        stop(SIGKILL);

        if (has_changed) // Pod `a` is now the one that runs out of memory on the other node.
            cluster.at_pointer("/items/2/metadata").swap(cluster.at_pointer("/items/5/metadata"));
        write("cluster.json", json::serialize(cluster));
        serve({}, {"--model=none", snapshot});
        const json::object led = await_state(leader, "idle");
        BOOST_TEST(text_at(led, "result.output.cause") ==
                   (has_changed ? "oom_killed" : "node_not_ready"));
        const json::object shared = await_state(route_of(others), "idle");
        BOOST_TEST(has_fields(shared, blames_node));
        BOOST_TEST((shared == led) == !has_changed);
        BOOST_TEST(await_state(route_of(others, 1), "idle") == shared);
        stop(SIGTERM);
    }
}

BOOST_AUTO_TEST_CASE(an_alert_joins_no_diagnosis_that_is_pruned_or_another_manifests) {
    serve({}, {"--model=none"});
    const std::string first(text_field(diagnosis_of(pod_alert("shop", "a")), "id"));
    BOOST_REQUIRE(eventually([&] { return belay({"journal", "prune", first}).exit_code == 0; }));
    const json::object second = diagnosis_of(pod_alert("shop", "b"));
    BOOST_TEST(has_fields(second, blames_node));
    stop(SIGTERM);

    env["BELAY_MANIFEST"] = write("other.json", R"({"version": 1, "extends": "kubernetes"})");
    serve({}, {"--model=none"});
    BOOST_TEST(diagnosis_of(pod_alert("mail", "c")).at("id") != second.at("id"));
}

BOOST_AUTO_TEST_CASE(alerts_wait_out_an_outage_of_the_cluster_and_then_share_a_diagnosis) {
    answers_left = 0;
    serve({}, {"--model=none"});
    const api_response storm = send({pod_alert("shop", "a"), pod_alert("shop", "b")});
    BOOST_REQUIRE(eventually([&] { return metric("alert_retries_total") >= 2; }));
    BOOST_TEST(has_fields(get(route_of(storm)).fields(), R"({"state": "queued"})"));
    // No retry could mend this one.
    BOOST_TEST(has_fields(diagnosis_of(pod_alert(std::string(300, 'x'), "a")),
                          R"({"result": {"output": {"status": "inconclusive"}}})"));
    answers_left = 1'000'000;
    BOOST_TEST(has_fields(await_state(route_of(storm), "idle"), blames_node));
    BOOST_TEST(await_state(route_of(storm, 1), "idle") == await_state(route_of(storm), "idle"));
    BOOST_TEST(contains(stop(SIGTERM).err, "etcdserver"));
}

BOOST_AUTO_TEST_CASE(an_outage_counts_also_if_it_begins_after_a_shared_scan_or_after_triage) {
    for (const int answers : {0, 1}) {
        std::filesystem::remove_all(path("state/belay"));
        serve({}, {"--model=none"});
        diagnosis_of(pod_alert("shop", "hungry"));
        answers_left = answers;
        const std::string route = route_of(send({pod_alert("shop", "a")}));
        BOOST_REQUIRE(eventually([&] { return metric("alert_retries_total") > 0; }));
        answers_left = 1'000'000;
        BOOST_TEST(has_fields(await_state(route, "idle"), blames_node));
        stop(SIGTERM);
    }
}

BOOST_AUTO_TEST_CASE(an_alert_whose_outage_outlasts_its_attempts_is_new_when_it_comes_again) {
    answers_left = 0;
    serve({}, {"--model=none"});
    const std::string route = route_of(send({pod_alert("shop", "a")}));
    const std::string id = get(route).id();
    stop(SIGTERM);
    const std::filesystem::path queue =
        *std::filesystem::directory_iterator(path("state/belay/alerts"));
    const json::object nine_attempts{{"type", "postponed"}, {"session_id", id}, {"attempts", 9}};
    write(queue.native(), read_text(queue) + json::serialize(nine_attempts) + '\n');

    serve({}, {"--model=none"});
    BOOST_TEST(has_fields(await_state(route, "idle"),
                          R"({"result": {"output": {"status": "inconclusive"}}})"));
    BOOST_TEST(eventually(
        [&] { return describe_receipts(send({pod_alert("shop", "a")})) == "200 started"; }));
}

BOOST_AUTO_TEST_CASE(past_the_daily_cap_code_alone_answers_running_queued_and_new_alerts) {
    const model_server model({calls("get_pod", R"({"namespace": "shop", "name": "a"})")});
    env["BELAY_MANIFEST"] = path("capped.json");
    write("capped.json",
          fmt::format(R"({{"version": 1, "extends": "kubernetes", "models": [{}],
                          "alerts": {{"max_daily_cost_usd": 0.5, "max_concurrent": 1}}}})",
                      model.entry("openai", "m", R"(, "price": {"input": 100000, "output": 0})")));
    serve({});
    const api_response storm = send({pod_alert("shop", "a"), pod_alert("shop", "hungry")});
    BOOST_TEST(has_fields(await_state(route_of(storm), "idle"), blames_node));
    BOOST_TEST(has_fields(await_state(route_of(storm, 1), "idle"),
                          R"({"result": {"no_model": true, "output": {"cause": "oom_killed"}}})"));
    BOOST_TEST(contains(journal_of(route_of(storm, 1)), "max_daily_cost_usd (0.5) is used up"));
    BOOST_TEST(has_fields(diagnosis_of(pod_alert("shop", "gone")),
                          R"({"result": {"outcome": "answer", "no_model": true}})"));
    BOOST_TEST(model.requests().size() == 1U);
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
