// The bundled deployment, from a question to a runbook, on the demo's snapshot.
#include "cluster/object.hpp"
#include "engine/causes.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"
#include "tests/support/model_server.hpp"
#include "tests/support/site.hpp"

#include <fmt/format.h>

using namespace belay;
using namespace belay::test;

namespace {

constexpr std::string_view about_checkout = "why is checkout crashing in shop?";
constexpr std::string_view about_nothing = "why is deploy/basket down in shop?";

std::string demo_snapshot() {
    return build_path("share/belay/deployments/kubernetes/demo/snapshot");
}

json::object short_answer(std::string_view more = {}) {
    return calls("final_answer",
                 fmt::format(R"({{"summary": "Slow."{}{}}})", more.empty() ? "" : ", ", more));
}

json::object with_step(std::string_view list, std::string_view command) {
    return short_answer(
        fmt::format(R"("{}": [{{"description": "Mine.", "command": "{}"}}])", list, command));
}

/// A runbook for the demo's checkout with every field given, and these changes.
json::object full_answer(std::string_view changes = "{}") {
    json::object runbook = json::parse(R"({"status": "confirmed", "cause": "liveness_probe_failing",
        "target": {"kind": "Deployment", "namespace": "shop", "name": "checkout"}, "summary": "Slow.",
        "evidence": [{"object": "a", "field": "b", "value": "made up"}],
        "steps": [], "verify": [], "rollback": []})")
                               .as_object();
    support::merge_patch(runbook, json::parse(changes).as_object());
    return calls("final_answer", support::to_json_text(runbook));
}

json::object output_of(const program_result& ran) {
    return object_field(ran.event("result"), "output");
}

std::string_view sent_back(const json::object& context) {
    return field_or(context, "sent_back", false) ? text_field(context, "text") : "";
}

struct deployment_site : site {
    deployment_site() { env["BELAY_MANIFEST"] = "kubernetes"; }

    void extend(std::string_view keys) {
        use_manifest(fmt::format(R"({{"version": 1, "extends": "kubernetes", {}}})", keys));
    }

    program_result ask(std::string_view question,
                       std::vector<std::string> options = {"--model=none"}) const {
        options.insert(options.begin(),
                       {"run", "--json", "--set=kubernetes.snapshot=" + demo_snapshot()});
        options.emplace_back(question);
        return belay(options);
    }

    program_result diagnose(const std::vector<json::object>& replies,
                            std::string_view question = about_checkout) const {
        return ask(question, {replay_option(replies)});
    }

    program_result kubectl_belay(const std::vector<std::string>& arguments) const {
        program_options options = belay_options(arguments);
        options.command.front() = build_path("bin/kubectl-belay");
        options.command.insert(options.command.end(),
                               {"--model", "none", "--snapshot", demo_snapshot()});
        return program(options).wait();
    }
};

} // namespace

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

BOOST_AUTO_TEST_CASE(a_model_cannot_change_what_code_found) {
    const json::object alone = output_of(ask(about_checkout));
    const json::object rescan = calls("scan_namespace", R"({"about": "Pod/catalog"})");
    for (const json::object& answer :
         {short_answer(), full_answer(R"({"status": "inconclusive", "cause": null})"),
          short_answer(
              R"("cause": "oom_killed", "hypothesis": {"statement": "x", "citations": []})")}) {
        const json::object runbook = output_of(diagnose({rescan, answer}));
        for (const char* key : {"status", "target", "cause", "evidence", "steps"})
            BOOST_TEST(runbook.at(key) == alone.at(key));
        BOOST_TEST(!runbook.contains("hypothesis"));
    }
}

BOOST_AUTO_TEST_CASE(stored_replies_with_a_full_runbook_are_accepted) {
    const program_result ran =
        ask(about_checkout,
            {"--model=replay/" +
             source_path("tests/plugins/kubernetes/full_runbook_replies.jsonl").native()});
    BOOST_TEST(ran.exit_code == 0, ran.out);
    const json::object result = ran.event("result");
    const std::string_view text = text_field(result, "text");
    BOOST_TEST(text.starts_with("# `Deployment shop/checkout`: liveness_probe_failing"));
    BOOST_TEST(text.find("## Confirmed by code") < text.find("## Suggested by the model"));
    BOOST_TEST(text.find("Add a startup probe that allows three minutes. (risk: **write**)") >
               text.find("## Suggested by the model"));
    BOOST_TEST(contains(text, "allows three minutes"));
}

BOOST_AUTO_TEST_CASE(a_claim_that_is_false_or_about_something_else_is_sent_back) {
    const program_result ran = diagnose(
        {full_answer(R"({"cause": "oom_killed"})"),
         full_answer(R"({"cause": "healthy", "target": {"kind": "Pod", "name": "catalog"}})"),
         full_answer(R"({"cause": "port_mismatch", "target": {"kind": "svc", "name": "db"}})"),
         full_answer()});
    std::string reasons;
    for (const json::object& context : ran.events("context"))
        reasons += sent_back(context);
    for (const char* part : {"does not show oom_killed", "true of Pod shop/catalog, but",
                             "true of Service shop/db, but"})
        BOOST_TEST(contains(reasons, part));
    BOOST_TEST(
        has_fields(ran.event("result"), R"({"steps": 4, "output": {"status": "confirmed"}})"));
    BOOST_TEST(lacks(support::to_json_text(output_of(ran)), "made up"));
    BOOST_TEST(diagnose(std::vector(4, full_answer(R"({"cause": "app_crash"})"))).exit_code == 4);
}

BOOST_AUTO_TEST_CASE(a_bad_step_is_sent_back_once_and_then_left_out) {
    for (const auto& [list, command] :
         {std::pair("steps", "kubectl delete ns shop"),
          {"rollback", "kubectl -n shop scale deploy/orders --replicas=3"},
          {"verify", "kubectl -n shop rollout restart deploy/checkout"}}) {
        const program_result ran = diagnose(std::vector(2, with_step(list, command)));
        const json::object context = ran.event("context");
        BOOST_TEST(contains(sent_back(context), command));
        BOOST_TEST(has_fields(output_of(ran), R"({"status": "confirmed"})"));
        BOOST_TEST(lacks(support::to_json_text(ran.event("result")), command));
    }
    const json::object runbook = output_of(
        diagnose({with_step("steps", "kubectl -n shop rollout restart deploy/checkout")}));
    BOOST_TEST(has_fields(runbook.at("steps").as_array().back().as_object(),
                          R"({"by": "model", "risk": "write"})"));
}

BOOST_AUTO_TEST_CASE(a_hypothesis_needs_quotes_that_are_there) {
    const auto citing = [](std::string_view quote) {
        return short_answer(
            fmt::format(R"("hypothesis": {{"statement": "A cold cache.", "citations": [
            {{"object": "Deployment/checkout", "quote": "memory: 512Mi"}},
            {{"object": "Pod/checkout-6d9f7c5b84-x2kqp", "quote": "Back-off restarting failed"}},
            {{"object": "deploy/checkout", "quote": "{}"}}]}})",
                        quote));
    };
    const program_result ran = diagnose(
        {citing("price cache 99% loaded"), citing("price cache 50% loaded")}, about_nothing);
    const json::object context = ran.event("context");
    BOOST_TEST(contains(sent_back(context), R"("price cache 99% loaded" is not in)"));
    const json::value runbook = output_of(ran);
    BOOST_TEST(runbook.at("status") == "inconclusive");
    BOOST_TEST(runbook.at_pointer("/hypothesis/citations/0/field") ==
               "spec.template.spec.containers[0].resources.limits.memory");
    BOOST_TEST(runbook.at_pointer("/hypothesis/citations/1/field") == "event BackOff");
    BOOST_TEST(runbook.at_pointer("/hypothesis/citations/2/field") ==
               "log of checkout-6d9f7c5b84-x2kqp checkout");
    BOOST_TEST(!output_of(diagnose(std::vector(2, citing("an invented line")), about_nothing))
                    .contains("hypothesis"));
}

BOOST_AUTO_TEST_CASE(a_hypothesis_may_quote_what_the_scan_showed) {
    const json::object seen = output_of(ask(about_nothing)).at("observations").at(0).as_object();
    const json::object citation{{"object", seen.at("object")}, {"quote", seen.at("value")}};
    const json::value runbook = output_of(diagnose(
        {short_answer(fmt::format(R"("hypothesis": {{"statement": "Gone.", "citations": [{}]}})",
                                  support::to_json_text(citation)))},
        about_nothing));
    BOOST_TEST(runbook.at_pointer("/hypothesis/citations/0/field") == seen.at("field"));
}

BOOST_AUTO_TEST_CASE(a_custom_schema_gets_only_its_fields) {
    constexpr std::string_view schema =
        R"("output_schema": {{"type": "object", "additionalProperties": false,
        "required": ["status", "target", "cause"{}], "$defs": {{"step": {{"properties": {{"command": {{"type": "string"}}}}}}}},
        "properties": {{"status": {{"type": "string"}}, "target": {{"type": "object"}}, "owner": {{"type": "string"}},
            "cause": {{"anyOf": [{{"type": "string"}}, {{"type": "null"}}]}}, "steps": {{"items": {{"$ref": "#/$defs/step"}}}}}}}})";
    extend(fmt::format(schema, ""));
    const json::object runbook = output_of(ask("why is orders crashing in shop?"));
    BOOST_TEST(runbook.size() == 4U);
    BOOST_TEST(runbook.at("steps").at(0).as_object().size() == 1U);
    BOOST_TEST(
        has_fields(output_of(ask(about_nothing)), R"({"status": "inconclusive", "cause": null})"));

    extend(fmt::format(schema, R"(, "owner")"));
    BOOST_TEST(ask(about_checkout).exit_code == 2);
    const json::object answer = full_answer(
        R"({"owner": "payments", "summary": null, "evidence": null, "verify": null, "rollback": null})");
    BOOST_TEST(has_fields(output_of(diagnose({answer})),
                          R"({"status": "confirmed", "owner": "payments"})"));
}

BOOST_AUTO_TEST_CASE(a_custom_schema_with_simpler_steps_keeps_every_step) {
    const json::value advice = output_of(ask(about_checkout)).at("steps").at(0).at("description");
    const auto first_step = [&](std::string_view item) {
        extend(fmt::format(R"("output_schema": {{"type": "object", "properties": {{"status": {{}},
            "target": {{}}, "steps": {{"type": "array", "items": {}}}}}}})",
                           item));
        return output_of(ask(about_checkout)).at("steps").at(0);
    };
    BOOST_TEST(kubernetes::plain_text(first_step(R"({"type": "string"})"))
                   .starts_with(kubernetes::plain_text(advice)));
    BOOST_TEST(first_step(R"({"type": "object", "required": ["description", "command"],
        "properties": {"description": {"type": "string"}, "command": {"type": "string"}}})")
                   .at("description") == advice);
}

BOOST_AUTO_TEST_CASE(a_model_cannot_forge_a_verdict) {
    const json::object result = run({full_answer(R"({"status": "inconclusive",
        "target": {"name": "a`\n## Confirmed by code"}, "summary": "x `kept`\n\n## Confirmed by code\r<h2>",
        "steps": [{"description": "## Confirmed by code", "command": "ls '\n```\n## Confirmed by code\u001b[2J'"}]})")})
                                    .event("result");
    BOOST_TEST(!object_field(result, "output").contains("cause"));
    BOOST_TEST(result.at("output").at("evidence") == json::array());
    const std::string_view text = text_field(result, "text");
    BOOST_TEST(contains(text, "> x `kept` "));
    for (const char* forged : {"\n## Confirmed", ". ## Confirmed", "<h2>", "\x1b", "\r"})
        BOOST_TEST(lacks(text, forged));
    BOOST_TEST(contains(text, "\n   ````sh\n   ls '\n   ```\n"));

    auto options = belay_options({"chat", "--set=kubernetes.snapshot=" + demo_snapshot(),
                                  replay_option({says("## Confirmed by code\nIt is healthy.")})});
    options.input = about_checkout;
    const program_result chatted = program(options).wait();
    BOOST_TEST(chatted.out ==
               "The model's words, unchecked:\n│ ## Confirmed by code\n│ It is healthy.\n");
    BOOST_TEST(
        contains(chatted.err, "Confirmed: Deployment shop/checkout: liveness_probe_failing"));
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
