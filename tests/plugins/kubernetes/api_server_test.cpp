#include "tests/support/certificates.hpp"
#include "tests/support/http_server.hpp"
#include "tests/support/sanitizers.hpp"
#include "tests/support/site.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <thread>

using namespace belay;
using namespace belay::test;

namespace {

constexpr std::string_view token = "plain-words-that-no-pattern-finds";
constexpr const char* web = R"({"namespace": "shop", "name": "web"})";

struct api_site : site {
    certificate_authority authority;
    std::optional<http_server> server;

    void serve(http_server::handler handler) {
        const identity own = authority.issue();
        server.emplace(std::move(handler), server_tls{own.certificate, own.key});
        point_at(server->url());
        use_manifest(
            R"({"version": 1, "plugins": [{"use": "kubernetes"}], "permissions": {"destructive": "allow"}})");
    }

    void point_at(const std::string& url,
                  const std::string& user = fmt::format("token: {}", token)) {
        write("home/.kube/ca.crt", authority.certificate());
        write("home/.kube/config", fmt::format(R"(
current-context: a
contexts: [{{name: a, context: {{cluster: a, user: a}}}}]
clusters: [{{name: a, cluster: {{server: "{}", certificate-authority: ca.crt}}}}]
users: [{{name: a, user: {{{}}}}}])",
                                               url, user));
    }

    /// The error of get_pod, in a run that must go on to its answer.
    std::string failure() const {
        const program_result ran = run({calls("get_pod", web), says("done")});
        BOOST_TEST(ran.exit_code == 0);
        BOOST_TEST(has_fields(ran.event("tool_result"), R"({"is_error": true})"));
        BOOST_TEST(ran.content().size() < 600);
        BOOST_TEST(lacks(ran.out + ran.err, token));
        return ran.content();
    }
};

/// Of the largest child so far.
void check_peak_memory() {
    rusage usage{};
    ::getrusage(RUSAGE_CHILDREN, &usage);
    BOOST_TEST_MESSAGE("peak memory: " << usage.ru_maxrss / 1024 << " MB");
    if (!sanitizer_rules_out("the bound on peak memory"))
        BOOST_TEST(usage.ru_maxrss / 1024 < 80);
}

std::size_t parameter(const std::string& target, const std::string& name) {
    const std::size_t start = target.find(name + '=');
    return start == target.npos ? 0 : std::stoul(target.substr(start + name.size() + 1));
}

/// 5,000 pods of 8 KB each, every one out of memory.
void answer_with_5000_pods(const received_request& request, responder& client) {
    if (!request.target.starts_with("/api/v1/namespaces/shop/pods?"))
        return client.reply(200, R"({"items": []})");
    const std::size_t first = parameter(request.target, "continue");
    const std::size_t end = std::min<std::size_t>(5000, first + parameter(request.target, "limit"));
    std::string items;
    for (std::size_t index = first; index < end; ++index)
        items += fmt::format(R"({}{{"metadata": {{"name": "web-{}", "namespace": "shop",
            "annotations": {{"a": "{:x<8000}"}},
            "ownerReferences": [{{"name": "web"}}]}}, "status": {{"containerStatuses": [{{"name": "app",
            "state": {{"terminated": {{"reason": "OOMKilled", "exitCode": 137}}}}}}]}}}})",
                             index == first ? "" : ",", index, "");
    client.reply(200, fmt::format(R"({{"metadata": {{"continue": "{}"}}, "items": [{}]}})",
                                  end < 5000 ? std::to_string(end) : "", items));
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(api_server, api_site)

BOOST_AUTO_TEST_CASE(each_refusal_is_short_and_clear) {
    for (const auto& [status, words] : std::map<int, std::string>{{401, "Unauthorized"},
                                                                  {403, "Forbidden"},
                                                                  {404, "Not found"},
                                                                  {429, "throttling"},
                                                                  {500, "500"}}) {
        serve([code = status](const received_request&, responder& client) {
            client.reply(code, fmt::format(R"({{"message": "{} {:x<9000}"}})", token, ""),
                         "Retry-After: 0\r\n");
        });
        BOOST_TEST(contains(failure(), words));
        BOOST_TEST(
            contains(call("validate_diagnosis", R"({"name": "web", "cause": "healthy"})").content(),
                     R"("verdict":"inconclusive")"));
    }
}

BOOST_AUTO_TEST_CASE(a_bad_certificate_an_unreachable_server_and_no_kubeconfig) {
    serve([](const received_request&, responder& client) { client.reply(200, "{}"); });
    write("home/.kube/ca.crt", certificate_authority().certificate());
    BOOST_TEST(contains(failure(), "certificate"));
    BOOST_TEST(server->requests().empty());
    point_at(refusing_url());
    BOOST_TEST(contains(failure(), "refused"));
    std::filesystem::remove(path("home/.kube/config"));
    BOOST_TEST(contains(failure(), "no kubeconfig"));
}

BOOST_AUTO_TEST_CASE(a_throttled_request_is_sent_again) {
    serve([](const received_request& request, responder& client) {
        client.reply(request.index == 0 ? 429 : 200, R"({"metadata": {"name": "web"}})",
                     "Retry-After: 0\r\n");
    });
    BOOST_TEST(contains(call("get_pod_yaml", web).content(), "name: web"));
}

BOOST_AUTO_TEST_CASE(retries_end_after_ten_or_when_the_wait_is_too_long) {
    for (const auto& [wait, requests] : std::map<std::string, std::size_t>{{"0", 10}, {"61", 1}}) {
        serve(
            [header = "Retry-After: " + wait + "\r\n"](const received_request&, responder& client) {
                client.reply(429, "Too many requests", header);
            });
        BOOST_TEST(contains(failure(), "throttling"));
        BOOST_TEST(server->requests().size() == requests);
    }
}

BOOST_AUTO_TEST_CASE(other_hooks_see_an_omitted_namespace_as_it_will_be_read) {
    serve([](const received_request&, responder& client) { client.reply(200, "{}"); });
    use_manifest(R"({"version": 1, "permissions": {"destructive": "allow"}, "plugins": [
        {"use": "kubernetes", "config": {"namespaces": ["shop", "test"]}},
        {"use": "kubernetes", "name": "b", "tool_prefix": "b_", "config": {"namespace": "prod"}}]})");
    const char* bare = R"({"name": "web"})";
    const program_result ran =
        run({calls("get_pod", bare), calls("b_get_pod", bare),
             calls("get_pod", R"({"name": "web", "namespace": "test"})"), calls("get_pod", bare),
             calls("delete_pod", bare),
             calls("delete_pod", R"({"name": "web", "namespace": "prod"})"), says("done")});
    const std::vector<std::string> expected{"shop", "prod", "test", "test"};
    BOOST_TEST_REQUIRE(server->requests().size() == expected.size());
    for (std::size_t index = 0; index < expected.size(); ++index)
        BOOST_TEST(server->requests()[index].target ==
                   "/api/v1/namespaces/" + expected[index] + "/pods/web");
    BOOST_TEST(
        contains(json::serialize(ran.events("tool_decision").at(1)), R"("namespace":"prod")"));
}

BOOST_AUTO_TEST_CASE(parallel_reads_may_name_different_namespaces) {
    serve([](const received_request&, responder& client) {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        client.reply(200, "{}");
    });
    json::object both = calls("get_pod", web);
    both.at("tool_calls")
        .as_array()
        .push_back(
            calls("get_pod", R"({"namespace": "test", "name": "web"})").at("tool_calls").at(0));
    const auto results =
        run({calls("get_pod", R"({"name": "web"})"), both, says("done")}).events("tool_result");
    BOOST_TEST(results.size() == 3U);
    for (const json::object& result : results)
        BOOST_TEST(has_fields(result, R"({"is_error": false})"));
}

BOOST_AUTO_TEST_CASE(a_login_prompt_is_shown_while_the_plugin_waits) {
    serve([](const received_request&, responder& client) { client.reply(200, "{}"); });
    write("workspace/login.sh", "printf 'Enter the code ABCD' >&2; sleep 60");
    point_at(server->url(), "exec: {apiVersion: v, command: sh, args: [login.sh]}");
    use_manifest(R"({"version": 1, "plugins": [{"use": "kubernetes", "timeout_s": 1}]})");
    const program_result ran = call("get_pod", web);
    BOOST_TEST(contains(ran.err, "sh: Enter the code ABCD"));
    BOOST_TEST(lacks(ran.content(), "ABCD"));
}

BOOST_AUTO_TEST_CASE(a_failed_login_is_tried_once_in_a_call) {
    serve([](const received_request&, responder& client) { client.reply(200, "{}"); });
    write("workspace/login.sh", "echo run >> runs; exit 1");
    point_at(server->url(), "exec: {apiVersion: v, command: sh, args: [login.sh]}");
    BOOST_TEST(contains(call("get_pod_logs", web).content(), "exited with 1"));
    BOOST_TEST(read("workspace/runs") == "run\n");
}

BOOST_AUTO_TEST_CASE(a_name_cannot_change_the_api_path) {
    serve([](const received_request& request, responder& client) {
        client.reply(200,
                     request.target == "/apis"
                         ? "{}"
                         : R"({"resources": [{"name": "pods/exec", "kind": "PodExecOptions"}]})");
    });
    std::vector<json::object> attempts;
    for (const char* name :
         {"web/exec", "..", "../secrets/db", "web%2Fexec", "web?watch=1", "web#", "a b"}) {
        for (const char* tool :
             {"get_pod", "get_pod_logs", "get_resource", "get_events", "delete_pod"}) {
            attempts.push_back(calls(tool, fmt::format(R"({{"name": "{}"}})", name)));
            attempts.push_back(
                calls(tool, fmt::format(R"({{"name": "web", "namespace": "{}"}})", name)));
        }
    }
    for (const char* kind : {"pods/exec", "PodExecOptions"})
        attempts.push_back(
            calls("get_resource", fmt::format(R"({{"kind": "{}", "name": "web"}})", kind)));
    const auto results = run({together(attempts), says("done")}).events("tool_result");
    BOOST_TEST(results.size() == attempts.size());
    for (const json::object& result : results)
        BOOST_TEST(has_fields(result, R"({"is_error": true})"));
    for (const received_request& request : server->requests())
        BOOST_TEST((request.target == "/apis" || request.target == "/api/v1"), request.target);
}

BOOST_AUTO_TEST_CASE(delete_pod_deletes_where_a_manifest_allows_it) {
    serve([](const received_request&, responder& client) { client.reply(200, "{}"); });
    BOOST_TEST(call("delete_pod", web).exit_code == 0);
    BOOST_TEST(server->requests().at(0).method == "DELETE");
    BOOST_TEST(server->requests().at(0).target == "/api/v1/namespaces/shop/pods/web");
}

BOOST_AUTO_TEST_CASE(a_credential_plugin_runs_again_only_when_it_is_rejected) {
    serve([](const received_request& request, responder& client) {
        client.reply(request.headers.at("authorization") == "Bearer issue-2" ? 200 : 401, "{}");
    });
    write("workspace/login.sh", R"sh(echo "$KUBERNETES_EXEC_INFO" >> runs
        printf '{"apiVersion": "v", "status": {"token": "%s-%s"}}' "$PREFIX" "$(wc -l < runs)")sh");
    point_at(server->url(), "exec: {apiVersion: v, command: sh, args: [login.sh], env: [{name: "
                            "PREFIX, value: issue}]}");
    BOOST_TEST(run({calls("get_pod", web), calls("get_pod_yaml", web), says("done")}).exit_code ==
               0);
    BOOST_TEST(server->requests().size() == 3);
    BOOST_TEST(contains(read("workspace/runs"), R"("kind":"ExecCredential")"));
}

BOOST_AUTO_TEST_CASE(a_log_of_100_mb_gives_its_end) {
    for (const char line_end : {'\n', 'x'}) {
        serve([=](const received_request&, responder& client) {
            const std::string block = std::string(99'999, 'x') + line_end;
            client.send("HTTP/1.1 200 OK\r\nContent-Length: 100000009\r\n\r\n");
            for (int count = 0; count < 1000; ++count)
                client.send(block);
            client.send("\nthe end\n");
        });
        const std::string log =
            call("get_pod_logs", R"({"name": "web", "container": "app"})").content();
        BOOST_TEST(log.ends_with("\nthe end\n"));
        BOOST_TEST(log.size() < 13'000);
    }
    check_peak_memory();
}

BOOST_AUTO_TEST_CASE(a_namespace_of_5000_pods_gives_short_pages) {
    serve(answer_with_5000_pods);
    const std::string list =
        call("list_resources", R"({"namespace": "shop", "continue": "50"})").content();
    BOOST_TEST(contains(list, "\nweb-99 OOMKilled"));
    BOOST_TEST(contains(list, "continue: \"100\""));

    const std::string scan = call("scan_namespace", R"({"namespace": "shop"})").content();
    BOOST_TEST(scan.size() < 6000);
    const json::value report = json::parse(scan);
    BOOST_TEST(report.at("objects_checked") == 5000);
    BOOST_TEST(report.at("findings").as_array().size() == 2U);
    BOOST_TEST(report.at_pointer("/findings/0/affects_count") == 4998);
    check_peak_memory();
}

BOOST_AUTO_TEST_CASE(a_scan_lists_custom_kinds_and_names_those_that_it_may_not) {
    static const std::map<std::string, std::string> replies{
        {"/apis", R"({"groups": [{"name": "example.com",
            "preferredVersion": {"groupVersion": "example.com/v1"}}]})"},
        {"/apis/example.com/v1", R"({"resources": [
            {"name": "queues", "kind": "Queue", "namespaced": true}, {"name": "queues/status"},
            {"name": "vaults", "kind": "Vault", "namespaced": true}, {"name": "vaults/status"},
            {"name": "notes", "kind": "Note", "namespaced": true}]})"},
        {"/apis/example.com/v1/namespaces/shop/queues", R"({"items": [{
            "metadata": {"name": "jobs", "namespace": "shop"},
            "status": {"conditions": [{"type": "Degraded", "status": "True"}]}}]})"}};
    serve([](const received_request& request, responder& client) {
        const auto reply = replies.find(request.target.substr(0, request.target.find('?')));
        if (reply != replies.end())
            return client.reply(200, reply->second);
        client.reply(request.target.starts_with("/apis/example.com") ? 403 : 200,
                     R"({"items": []})");
    });
    const json::value report =
        json::parse(call("scan_namespace", R"({"namespace": "shop"})").content());
    BOOST_TEST(report.at_pointer("/findings/0/kind") == "Queue");
    BOOST_TEST(report.at("unread") == json::parse(R"(["Vault"])"));
}

BOOST_AUTO_TEST_CASE(a_scan_lists_the_gateway_apis_routes) {
    static const std::map<std::string, std::string> replies{
        {"/apis", R"({"groups": [{"name": "gateway.networking.k8s.io",
            "preferredVersion": {"groupVersion": "gateway.networking.k8s.io/v1"}}]})"},
        {"/apis/gateway.networking.k8s.io/v1", R"({"resources": [
            {"name": "httproutes", "kind": "HTTPRoute", "namespaced": true},
            {"name": "httproutes/status"}]})"},
        {"/apis/gateway.networking.k8s.io/v1/namespaces/shop/httproutes", R"({"items": [{
            "metadata": {"name": "front", "namespace": "shop"},
            "status": {"parents": [{"conditions": [{"type": "Accepted", "status": "False"}]}]}}]})"}};
    serve([](const received_request& request, responder& client) {
        const auto reply = replies.find(request.target.substr(0, request.target.find('?')));
        client.reply(200, reply == replies.end() ? R"({"items": []})" : reply->second);
    });
    const json::value report =
        json::parse(call("scan_namespace", R"({"namespace": "shop"})").content());
    BOOST_TEST(report.at_pointer("/findings/0/kind") == "HTTPRoute");
}

BOOST_AUTO_TEST_SUITE_END()
