// The bundled deployment, from a question to a runbook, on the demo's snapshot.
#include "cluster/object.hpp"
#include "engine/causes.hpp"
#include "support/text/text.hpp"
#include "tests/plugins/kubernetes/deployment_site.hpp"
#include "tests/support/model_server.hpp"

using namespace belay;
using namespace belay::test;

BOOST_FIXTURE_TEST_SUITE(deployment, deployment_site)

BOOST_AUTO_TEST_CASE(the_demo_is_traced_to_its_root_with_no_model) {
    const program_result ran = ask("why is storefront down in shop?");
    BOOST_TEST(ran.exit_code == 0, ran.err);
    BOOST_TEST(
        has_fields(ran.event("tool_decision"), R"({"tool": "scan_namespace", "decision": "allow",
        "input": {"namespace": "shop", "about": "Deployment/storefront Service/storefront"}})"));
    const json::object runbook = output_of(ran);
    BOOST_TEST(has_fields(runbook,
                          R"({"status": "confirmed", "cause": "port_mismatch", "summary_by": "code",
        "target": {"kind": "Service", "namespace": "shop", "name": "db"}, "fix_tested": true})"));
    BOOST_TEST(contains(support::to_json_text(runbook.at("affects")), R"("name":"storefront")"));
    BOOST_TEST(
        has_fields(runbook.at("steps").at(0).as_object(), R"({"risk": "write", "by": "code"})"));
    BOOST_TEST(
        has_fields(runbook.at("other_findings").at(0).as_object(), R"({"name": "checkout"})"));
    BOOST_TEST(contains(text_field(ran.event("result"), "text"), "No model was used"));
}

BOOST_AUTO_TEST_CASE(the_object_asked_about_is_first_among_those_affected) {
    const json::value affected = output_of(ask("why is orders down in shop?")).at("affects");
    BOOST_TEST(affected.at(0).at("name") == "orders");
    BOOST_TEST(contains(support::to_json_text(affected), "storefront"));
}

BOOST_AUTO_TEST_CASE(the_readme_and_the_guide_quote_the_real_output) {
    const std::string question = "why is storefront down in shop?";
    const std::string printed(text_field(ask(question).event("result"), "text"));
    for (const char* page : {"README.md", "docs/guides/on-call.md"}) {
        const std::string text = read_text(source_path(page));
        const std::size_t start = text.find('\n', text.find(question));
        BOOST_TEST_REQUIRE(start != text.npos);
        const std::string quoted = text.substr(start, text.find("\n````", start) - start);
        for (const std::string_view line : support::split_lines(quoted))
            BOOST_TEST(contains(printed, line.substr(0, line.find("…"))));
    }
}

BOOST_AUTO_TEST_CASE(the_runbook_is_about_what_was_asked) {
    BOOST_TEST(
        has_fields(output_of(ask(about_checkout)),
                   R"({"cause": "liveness_probe_failing", "target": {"name": "checkout"}})"));
    BOOST_TEST(has_fields(output_of(ask("is catalog ok in shop?")),
                          R"({"cause": "healthy", "target": {"name": "catalog"}})"));
    BOOST_TEST(has_fields(output_of(ask(about_nothing)),
                          R"({"status": "inconclusive", "target": {"name": "basket"}})"));
    for (const char* other_object : {"is deploy/catalog ok in shop?", "is catalogg ok in shop?",
                                     "why is basket down, though catalog runs?"})
        BOOST_TEST(contains(text_field(output_of(ask(other_object)), "finding"),
                            "was not found in the namespace shop."));
    BOOST_TEST(has_fields(output_of(ask("what broke in staging?")),
                          R"({"status": "inconclusive", "target": {"name": "staging"}})"));
    BOOST_TEST(has_fields(output_of(ask("what broke?")),
                          R"({"status": "confirmed", "target": {"namespace": "shop"}})"));
}

BOOST_AUTO_TEST_CASE(healthy_does_not_answer_an_alert_about_metrics) {
    const auto alert = [](std::string_view name, std::string_view object = "pod=catalog") {
        return fmt::format("alertname={} namespace=shop {}", name, object);
    };
    for (const char* name : {"HighLatency", "CPUThrottlingHigh", "PendingMessages"})
        BOOST_TEST(text_field(output_of(ask(alert(name))), "finding") ==
                   "The status of Pod shop/catalog shows no fault. What the alert measures is not "
                   "checked.");
    BOOST_TEST(has_fields(output_of(ask(alert("KubePodNotReady"))), R"({"cause": "healthy"})"));
    BOOST_TEST(has_fields(output_of(ask(alert("HighLatency", "deployment=checkout"))),
                          R"({"cause": "liveness_probe_failing"})"));

    const json::object claim =
        full_answer(R"({"cause": "healthy", "target": {"kind": "Pod", "name": "catalog"}})");
    const program_result claimed = diagnose({claim, short_answer()}, alert("HighLatency"));
    BOOST_TEST(contains(claimed.out, "does not answer the question"));
    BOOST_TEST(has_fields(output_of(claimed), R"({"status": "inconclusive"})"));
}

BOOST_AUTO_TEST_CASE(a_resumed_session_keeps_its_question) {
    const std::string id(text_field(ask(about_checkout).event("result"), "session_id"));
    BOOST_TEST(has_fields(output_of(ask("Continue.", {"--model=none", "--resume", id})),
                          R"({"target": {"name": "checkout"}})"));
}

BOOST_AUTO_TEST_CASE(a_denied_scan_or_a_missing_cluster_confirms_nothing) {
    const program_result alone = belay({"run", "--json", "--model=none", "what broke?"});
    BOOST_TEST(contains(text_field(output_of(alone), "finding"), "No cluster to read"));
    BOOST_TEST(
        has_fields(output_of(belay({"run", "--json", "--model=none", "what broke in shop?"})),
                   R"({"target": {"name": "shop"}})"));
    extend(R"("permissions": {"tools": {"scan_namespace": "deny"}})");
    BOOST_TEST(has_fields(output_of(ask(about_checkout)),
                          R"({"status": "inconclusive", "evidence": []})"));
}

BOOST_AUTO_TEST_CASE(namespaces_bound_the_scan_and_the_check_of_a_claim) {
    const std::string bound = R"(--set=kubernetes.namespaces=["test"])";
    for (const char* question : {"why is deploy/checkout down -n shop", "what broke in shop?"})
        BOOST_TEST(
            contains(text_field(output_of(ask(question, {"--model=none", bound})), "finding"),
                     "outside the configured `namespaces`"));
    const program_result claimed =
        ask("what broke?", {replay_option({full_answer(), short_answer()}), bound});
    BOOST_TEST(has_fields(output_of(claimed), R"({"status": "inconclusive"})"));
    BOOST_TEST(contains(claimed.out, "outside the configured `namespaces`"));
    BOOST_TEST(lacks(claimed.out, "x2kqp"));
}

BOOST_AUTO_TEST_CASE(an_unavailable_model_gives_the_same_runbook_as_no_model) {
    const model_server server({fails(404, R"({"error": "model 'qwen3:8b' not found"})")});
    const program_result ran = ask(about_checkout, {"--base-url", server.url()});
    BOOST_TEST(ran.exit_code == 0);
    BOOST_TEST(has_fields(ran.event("model_fallback"), R"({"from": "qwen3:8b", "to": "none"})"));
    BOOST_TEST(output_of(ran) == output_of(ask(about_checkout)));
}

BOOST_AUTO_TEST_CASE(a_model_adds_its_summary_at_the_first_step) {
    const model_server server({short_answer()});
    const program_result ran =
        ask(about_checkout, {"--model=openai/m", "--base-url", server.url()});
    BOOST_TEST(has_fields(ran.event("result"),
                          R"({"steps": 1, "output": {"summary": "Slow.", "summary_by": "model",
        "status": "confirmed", "cause": "liveness_probe_failing"}})"));
    BOOST_TEST(lacks(text_field(ran.event("result"), "text"), "No model"));

    // Before the evidence, nothing depends on the question.
    ask("what broke in shop?", {"--model=openai/m", "--base-url", server.url()});
    const auto prefix = [&](std::size_t index) {
        const json::object body = server.body(index);
        return support::to_json_text(body.at("tools")) +
               support::to_json_text(body.at("messages").at(0));
    };
    BOOST_TEST(prefix(0) == prefix(1));
    BOOST_TEST(prefix(0).size() < 3500U);
    BOOST_TEST(support::to_json_text(server.body(0).at("messages").at(1)).size() < 1800U);
}

BOOST_AUTO_TEST_CASE(a_model_that_only_writes_prose_is_switched_to_constrained_calls) {
    const model_server server({says("1. I will scan the namespace."),
                               says(R"({"tool": "final_answer", "input": {"summary": "Slow."}})")});
    const program_result ran =
        ask(about_checkout, {"--model=ollama/m", "--base-url", server.url()});
    BOOST_TEST(ran.events("model_tool_calling").size() == 1U);
    BOOST_TEST(server.body(1).contains("format"));
    BOOST_TEST(
        has_fields(output_of(ran), R"({"summary": "Slow.", "cause": "liveness_probe_failing"})"));
}

BOOST_AUTO_TEST_CASE(a_policy_sees_which_namespaces_a_call_would_read) {
    extend(R"("plugins": [{"use": "policy", "config": {"rules": [{"tool": "list_resources",
        "when": ".input.namespace != \"shop\"", "decision": "deny"}]}}])");
    const auto decisions =
        diagnose({calls("list_resources", "{}"),
                  calls("list_resources", R"({"namespace": "shop", "all_namespaces": true})"),
                  calls("list_resources", R"({"namespace": "prod"})"),
                  calls("list_resources", R"({"kind": "Service"})"), short_answer()})
            .events("tool_decision");
    std::string seen;
    for (const json::object& decided : decisions)
        if (text_field(decided, "tool") == "list_resources")
            seen += fmt::format("{} ", text_field(decided, "decision"));
    BOOST_TEST(seen == "allow deny deny allow ");
}

BOOST_AUTO_TEST_CASE(at_a_limit_a_note_shows_what_code_found) {
    extend(R"("limits": {"max_steps": 2})");
    const model_server server({calls("get_events", "{}")});
    const program_result ran =
        ask(about_checkout, {"--model=ollama/m", "--base-url", server.url()});
    BOOST_TEST(has_fields(ran.event("result"), R"({"outcome": "limit", "output": null})"));
    BOOST_TEST(contains(text_field(ran.events("note").at(0), "text"),
                        "Deployment shop/checkout: liveness_probe_failing"));
}

BOOST_AUTO_TEST_CASE(it_loads_and_refuses_deletion_with_no_cluster) {
    BOOST_TEST(belay({"check"}).exit_code == 0);
    for (const json::object& reply :
         {calls("delete_pod", R"({"namespace": "shop", "name": "web"})"),
          calls("refuse", R"({"reason": "I only read."})")}) {
        const program_result ran = run({reply});
        BOOST_TEST(ran.exit_code == 3);
        BOOST_TEST(has_fields(ran.event("result"), R"({"outcome": "refusal"})"));
    }
}

BOOST_AUTO_TEST_CASE(a_snapshot_that_is_not_there_stops_the_start) {
    const program_result checked = belay({"check", "--set", "kubernetes.snapshot=./dmup"});
    BOOST_TEST(checked.exit_code == 2);
    BOOST_TEST(contains(checked.err, "dmup; set `snapshot`"));
    BOOST_TEST(contains(belay({"check", "--set", "kubernetes.snapshot=/dev/null"}).err,
                        "save its output to a file"));
}

BOOST_AUTO_TEST_CASE(evidence_that_comes_with_a_claim_is_ignored) {
    const json::object claim = calls("validate_diagnosis", R"({"kind": "Deployment",
        "namespace": "shop", "name": "checkout", "cause": "oom_killed",
        "evidence": [{"object": "a", "field": "reason", "value": "made up"}]})");
    const auto results = diagnose({claim, short_answer()}).events("tool_result");
    const std::string_view verdict = text_field(results.at(1), "content");
    BOOST_TEST(contains(verdict, R"("verdict":"refuted")"));
    BOOST_TEST(lacks(verdict, "made up"));
}

BOOST_AUTO_TEST_CASE(kubectl_belay_takes_kubectls_flags) {
    for (const std::vector<std::string>& arguments : std::vector<std::vector<std::string>>{
             {"-n", "shop", "deploy/checkout", "-o", "json"},
             {"-nshop", "-ojson", "deployment", "checkout"},
             {"checkout", "-A", "--output=json", "--context", "123"},
             {"--namespace=shop", "-o=json", "why is checkout slow?"}}) {
        const program_result ran = kubectl_belay(arguments);
        BOOST_REQUIRE_MESSAGE(ran.exit_code == 0, ran.err);
        BOOST_TEST(has_fields(json::parse(ran.out).as_object(),
                              R"({"status": "confirmed", "target": {"name": "checkout"}})"));
    }
    BOOST_TEST(kubectl_belay({"-A"}).out.starts_with("# `"));
    for (const char* mistake : {"--watch", "-oyaml", "-nShop!"})
        BOOST_TEST(kubectl_belay({mistake}).exit_code == 2);
}

BOOST_AUTO_TEST_CASE(every_cause_has_a_bundled_runbook) {
    for (const std::string_view name : kubernetes::cause_names())
        BOOST_TEST(
            contains(read_text(source_path(fmt::format("host/deployments/runbooks/{}.md", name))),
                     fmt::format("Cause: `{}`.", name)));
}

BOOST_AUTO_TEST_SUITE_END()
