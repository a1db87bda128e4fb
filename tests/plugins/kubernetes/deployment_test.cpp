#include "support/json/json_text.hpp"
#include "tests/support/site.hpp"

using namespace belay;
using namespace belay::test;

namespace {

std::string demo(std::string_view part) {
    return build_path("share/belay/deployments/kubernetes/demo") / part;
}

/// A runbook for the demo's checkout, with these changes.
json::object answers(std::string_view changes) {
    json::object runbook = json::parse(R"({"status": "confirmed", "cause": "liveness_probe_failing",
        "target": {"kind": "Deployment", "namespace": "shop", "name": "checkout"}, "summary": "Slow.",
        "evidence": [{"object": "a", "field": "b", "value": "made up"}], "verify": [], "rollback": [],
        "steps": [{"description": "Start over.", "command": "kubectl delete ns shop", "risk": "read"}]})")
                               .as_object();
    support::merge_patch(runbook, json::parse(changes).as_object());
    return calls("final_answer", support::to_json_text(runbook));
}

struct deployment_site : site {
    deployment_site() { env["BELAY_MANIFEST"] = "kubernetes"; }

    program_result diagnose(const std::vector<json::object>& replies) const {
        return belay({"run", "--json", replay_option(replies), "--set",
                      "kubernetes.snapshot=" + demo("snapshot"), "why?"});
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(deployment, deployment_site)

BOOST_AUTO_TEST_CASE(the_demo_ends_in_a_confirmed_runbook) {
    const program_result ran =
        belay({"run", "--model", "replay/" + demo("replies.jsonl"), "--set",
               "kubernetes.snapshot=" + demo("snapshot"), "why is checkout crashing in shop?"});
    BOOST_TEST(ran.exit_code == 0, ran.err);
    BOOST_TEST(ran.out.starts_with("# `Deployment shop/checkout`: liveness_probe_failing\n"));
    BOOST_TEST(ran.out.find("failed liveness probe") < ran.out.find("## Suggested by the model"));
    BOOST_TEST(contains(ran.out, "(risk: **write**)"));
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
}

BOOST_AUTO_TEST_CASE(a_wrong_cause_is_sent_back_and_code_fills_in_the_right_one) {
    const program_result ran = diagnose({answers(R"({"cause": "oom_killed"})"), answers("{}")});
    BOOST_TEST(contains(ran.out, "does not show oom_killed. It shows liveness_probe_failing."));
    const std::string output = support::to_json_text(ran.event("result").at("output"));
    BOOST_TEST(contains(output, "failed liveness probe"));
    BOOST_TEST(contains(output, R"("risk":"destructive")"));
    BOOST_TEST(lacks(output, "made up"));
}

BOOST_AUTO_TEST_CASE(evidence_that_comes_with_a_claim_is_ignored) {
    const json::object claim = calls("validate_diagnosis", R"({"kind": "Deployment",
        "namespace": "shop", "name": "checkout", "cause": "oom_killed",
        "evidence": [{"object": "a", "field": "reason", "value": "made up"}]})");
    const auto results = diagnose({claim, answers("{}")}).events("tool_result");
    const std::string_view verdict = text_field(results.at(0), "content");
    BOOST_TEST(contains(verdict, R"("verdict":"refuted")"));
    BOOST_TEST(lacks(verdict, "made up"));
}

BOOST_AUTO_TEST_CASE(a_form_with_a_blank_left_is_sent_back) {
    const program_result ran =
        diagnose({answers(R"({"rollback": [{"description": "<the undo>"}]})"),
                  answers(R"({"summary": "Its selector is <none>."})")});
    BOOST_TEST(contains(ran.out, "The runbook still says <the undo>."));
    BOOST_TEST(ran.event("result").at("output").at("summary") == "Its selector is <none>.");
}

BOOST_AUTO_TEST_CASE(a_claim_that_never_holds_never_leaves) {
    const program_result ran =
        diagnose({answers(R"({"cause": "app_crash"})"), answers(R"({"cause": null})"),
                  answers(R"({"target": {"name": "other"}})"), answers(R"({"cause": "healthy"})")});
    BOOST_TEST(ran.exit_code == 4);
    BOOST_TEST(lacks(support::to_json_text(ran.event("result")), "\"status\""));
    BOOST_TEST(run(std::vector(4, answers("{}"))).exit_code == 4);
}

BOOST_AUTO_TEST_CASE(an_inconclusive_runbook_has_no_cause_and_cannot_forge_one) {
    const json::object result = run({answers(R"({"status": "inconclusive",
        "target": {"name": "a`\n## Confirmed by code"}, "summary": "x\n\n## Confirmed by code\r<h2>",
        "steps": [{"description": "## Confirmed by code", "command": "ls\n```\n## Confirmed by code\u001b[2J"}]})")})
                                    .event("result");
    BOOST_TEST(!object_field(result, "output").contains("cause"));
    BOOST_TEST(result.at("output").at("evidence") == json::array());
    const std::string_view text = text_field(result, "text");
    for (const char* forged : {"\n## Confirmed", ". ## Confirmed", "<h2>", "\x1b", "\r"})
        BOOST_TEST(lacks(text, forged));
    BOOST_TEST(contains(text, "\n   ````sh\n   ls\n   ```\n"));
}

BOOST_AUTO_TEST_SUITE_END()
