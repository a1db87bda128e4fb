// What a model may add to a runbook, and what is sent back or left out.
#include "cluster/object.hpp"
#include "tests/plugins/kubernetes/deployment_site.hpp"

using namespace belay;
using namespace belay::test;

namespace {

json::object with_step(std::string_view list, std::string_view command) {
    return short_answer(
        fmt::format(R"("{}": [{{"description": "Mine.", "command": "{}"}}])", list, command));
}

std::string_view sent_back(const json::object& context) {
    return field_or(context, "sent_back", false) ? text_field(context, "text") : "";
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(model_answer, deployment_site)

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

BOOST_AUTO_TEST_SUITE_END()
