// Calls from a hook, and answers with no model, through the frozen plugin of release 0.2.
#include "tests/support/model_server.hpp"
#include "tests/support/probe_site.hpp"

#include <fmt/format.h>

namespace belay::test {
namespace {

struct answering_site : site {
    answering_site() { deploy(); }

    /// `keys` go in the plugin's entry and `more` in the manifest, each followed by a comma.
    void deploy(std::string_view keys = {}, std::string_view later_plugin = {},
                std::string_view more = {}) {
        use_manifest(fmt::format(R"({{"version": 1, {} "plugins": [{{{} "use": "{}"}}, {}]}})",
                                 more, keys, fixture_plugin("v1_0.2"), later_plugin));
    }

    program_result run_alone() const { return belay({"run", "--json", "--model=none", "go"}); }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(no_model, answering_site)

BOOST_AUTO_TEST_CASE(a_hook_calls_its_own_tool_and_answers) {
    for (const char* keys :
         {R"("tool_prefix": "my_",)", R"("tool_prefix": "my_", "isolation": "process",)"}) {
        deploy(keys);
        const program_result ran = run_alone();
        BOOST_TEST(ran.exit_code == 0, ran.err);
        BOOST_TEST(has_fields(ran.event("hook_calls"), R"({"by": "v1_0.2"})"));
        BOOST_TEST(
            has_fields(ran.event("tool_decision"), R"({"tool": "my_look", "decision": "allow",
            "input": {"prompt": "go", "source": "new"}})"));
        BOOST_TEST(has_fields(ran.event("result"), R"({"text": "from the hook", "no_model": true,
            "steps": 0, "cost_usd": 0.0, "output": {"outcome": "answer", "no_model": true,
            "text": "", "output": null, "totals": {"calls": 1}}})"));
    }
}

BOOST_AUTO_TEST_CASE(the_gate_judges_a_proposed_call) {
    deploy({}, guard("strict", R"({"decision": "deny", "reason": "not today"})"));
    BOOST_TEST(run_alone().content() == "Denied by strict: not today");
    deploy({}, {}, R"("permissions": {"read": "refuse"},)");
    BOOST_TEST(run_alone().exit_code == 3);
    deploy(R"("tools": [],)");
    BOOST_TEST(run_alone().events("tool_result").empty());
}

BOOST_AUTO_TEST_CASE(a_call_never_quotes_what_a_later_hook_masked) {
    deploy({}, hook("masker", "UserPromptSubmit", R"({"answer": {"prompt": "masked"}})"));
    const program_result ran = belay({"run", "--json", "--model=none", "canary"});
    BOOST_TEST(has_fields(ran.event("tool_decision"),
                          R"({"input": {"prompt": "masked", "asked_before": true}})"));
    BOOST_TEST(lacks(ran.out, "canary"));
}

BOOST_AUTO_TEST_CASE(the_model_reads_the_result_after_the_prompt) {
    const model_server server({says("done")});
    deploy({}, {},
           fmt::format(R"("models": [{}, {{"provider": "none"}}],)", server.entry("openai")));
    const program_result ran = belay({"run", "--json", "go"});
    const json::object message = server.body(0).at("messages").at(0).as_object();
    BOOST_TEST(text_field(message, "content").starts_with("go\n\nlook was called for you."));
    BOOST_TEST(text_field(message, "content").ends_with("\nseen"));
    BOOST_TEST(!ran.event("result").contains("no_model"));
}

BOOST_AUTO_TEST_CASE(provider_none_is_a_fallback_only_if_a_hook_can_answer) {
    const std::string models = fmt::format(R"("models": [{{"provider": "ollama", "model": "m",
        "base_url": "{}", "max_retries": 0}}, {{"provider": "none"}}],)",
                                           refusing_url());
    deploy({}, {}, models);
    const program_result ran = belay({"run", "--json", "go"});
    BOOST_TEST(has_fields(ran.event("model_fallback"), R"({"from": "m", "to": "none"})"));
    BOOST_TEST(has_fields(ran.event("result"), R"({"outcome": "answer", "no_model": true})"));
    BOOST_TEST(belay({"run", "--model=ollama/m", "go"}).exit_code == 1);

    use_manifest(fmt::format(R"({{{} "version": 1}})", models));
    BOOST_TEST(belay({"run", "go"}).exit_code == 1);
    const program_result refused = run_alone();
    BOOST_TEST(refused.exit_code == 2);
    BOOST_TEST(contains(refused.err, "cannot answer without a model"));
}

BOOST_AUTO_TEST_CASE(provider_none_must_be_last) {
    deploy({}, {}, R"("models": [{"provider": "none"}, {"provider": "ollama", "model": "m"}],)");
    BOOST_TEST(contains(belay({"check"}).err, "put it last"));
}

BOOST_AUTO_TEST_CASE(an_answer_cannot_be_sent_back_to_no_model) {
    deploy({}, hook("critic", "Stop", R"({"answer": {"decision": "continue", "reason": "more"}})"));
    const program_result ran = run_alone();
    BOOST_TEST(ran.exit_code == 1);
    BOOST_TEST(contains(text_field(ran.event("result"), "error"), "critic sent the answer back"));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
