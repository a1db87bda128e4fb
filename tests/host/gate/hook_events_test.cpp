// What each hook event may answer, and what happens when it fails.
#include "tests/support/probe_site.hpp"

#include <fmt/core.h>

using namespace belay;
using namespace belay::test;

namespace {

constexpr std::array ways_to_fail{
    R"({"act": "fail"})",
    R"({"act": "throw"})",
    R"({"act": "hang"})",
    R"({"act": "forget"})",
    R"({"answer": "{not json"})",
    R"({"answer": []})",
    R"({"answer": {"decison": "deny"}})",
    R"({"answer": {"decision": "maybe"}})",
};

struct hook_site : probe_site {
    program_result run_one_call() const {
        return run({calls("look", R"({"act": "data"})"), says("done")});
    }

    /// Runs with a hook that fails in each way in turn.
    void for_each_failure(std::string_view event,
                          const std::function<void(const program_result&)>& check) {
        for (const std::string_view rule : ways_to_fail) {
            BOOST_TEST_CONTEXT(rule) {
                deploy({hook("broken", event, rule, R"("timeout_s": 0.05)")});
                check(run_one_call());
            }
        }
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(hook_events, hook_site)

BOOST_AUTO_TEST_CASE(a_prompt_hook_rewrites_the_prompt_and_adds_context) {
    deploy({hook("editor", "UserPromptSubmit",
                 R"({"answer": {"prompt": "edited", "context": "extra", "note": "hello"}})"),
            hook("next", "UserPromptSubmit")});
    const auto ran = run({says("done")}, "original");
    BOOST_TEST(lacks(ran.out, "original"));
    BOOST_TEST(has_fields(ran.event("prompt"), R"({"text": "edited"})"));
    BOOST_TEST(has_fields(ran.event("context"), R"({"by": "editor", "text": "extra"})"));
    BOOST_TEST(has_fields(ran.event("note"), R"({"plugin": "editor", "text": "hello"})"));
    BOOST_TEST(has_fields(received_by("next").at(0),
                          R"({"payload": {"prompt": "edited", "source": "new"}})"));
}

BOOST_AUTO_TEST_CASE(every_hook_but_on_event_may_refuse) {
    for (const char* event : {"UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"}) {
        BOOST_TEST_CONTEXT(event) {
            deploy(
                {hook("strict", event, R"({"answer": {"decision": "refuse", "reason": "no"}})")});
            const auto ran = run_one_call();
            BOOST_TEST(ran.exit_code == 3);
            BOOST_TEST(has_fields(ran.events().back(), R"({"type": "result", "outcome": "refusal",
                "text": "", "output": null, "refusal": {"by": "strict", "reason": "no"}})"));
        }
    }
}

BOOST_AUTO_TEST_CASE(a_failed_prompt_hook_ends_the_run_in_a_refusal) {
    for_each_failure("UserPromptSubmit", [](const program_result& ran) {
        BOOST_TEST(has_fields(ran.event("result"), R"({"refusal": {"by": "broken"}, "steps": 0})"));
        BOOST_TEST(has_fields(ran.event("hook_failed"), R"({"hook": "UserPromptSubmit"})"));
    });
}

BOOST_AUTO_TEST_CASE(a_failed_pre_hook_denies_the_call) {
    for_each_failure("PreToolUse", [this](const program_result& ran) {
        BOOST_TEST(contains(ran.content(), "Denied by broken: its PreToolUse hook failed"));
        BOOST_TEST(ran.exit_code == 0);
        BOOST_TEST(trace() == "");
    });
}

BOOST_AUTO_TEST_CASE(a_failed_post_hook_withholds_the_result) {
    for_each_failure("PostToolUse", [](const program_result& ran) {
        BOOST_TEST(contains(ran.content(), "withheld by broken"));
        BOOST_TEST(has_fields(ran.event("tool_result"), R"({"is_error": true})"));
        BOOST_TEST(ran.exit_code == 0);
    });
}

BOOST_AUTO_TEST_CASE(a_failed_stop_hook_ends_the_run_in_error) {
    for_each_failure("Stop", [](const program_result& ran) {
        BOOST_TEST(has_fields(ran.event("result"), R"({"outcome": "error", "text": ""})"));
        BOOST_TEST(ran.exit_code == 1);
    });
}

BOOST_AUTO_TEST_CASE(a_failed_observer_is_a_warning) {
    for_each_failure("OnEvent", [](const program_result& ran) {
        BOOST_TEST(has_fields(ran.events().back(), R"({"type": "result", "outcome": "answer"})"));
        BOOST_TEST(
            (!ran.events("hook_failed").empty() || contains(ran.err, "OnEvent hook of broken")));
    });
}

BOOST_AUTO_TEST_CASE(on_failure_ignore_lets_the_run_continue) {
    for (const char* event : {"UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"}) {
        deploy({hook("broken", event, R"({"act": "fail"})", R"("on_failure": "ignore")")});
        const auto ran = run_one_call();
        BOOST_TEST(ran.content() == "text");
        BOOST_TEST(has_fields(ran.event("result"), R"({"outcome": "answer", "text": "done"})"));
        BOOST_TEST(has_fields(ran.event("hook_failed"), R"({"ignored": true})"));
    }
}

BOOST_AUTO_TEST_CASE(the_first_completion_counts_from_whichever_thread) {
    for (const char* act : {"then_allow", "answer_from_another_thread"}) {
        for (const char* inline_hook : {"true", "false"}) {
            deploy(
                {hook("once", "PreToolUse",
                      fmt::format(R"({{"act": "{}", "answer": {{"decision": "deny"}}}})", act))});
            const auto ran =
                belay({"call", "look", fmt::format("--set=once.non_blocking={}", inline_hook)});
            BOOST_TEST(ran.out == "Denied by once: it gave no reason\n");
        }
    }
}

BOOST_AUTO_TEST_CASE(a_stop_hook_sends_the_model_back_and_rewrites_the_answer) {
    deploy({hook("critic", "Stop",
                 R"({"when": "draft", "answer": {"decision": "continue", "reason": "say more"}},
                    {"answer": {"text": "polished"}})")});
    const auto ran = run({calls("wreck", "{}"), says("draft"), says("better")});
    BOOST_TEST(has_fields(ran.event("context"), R"({"by": "critic", "text": "say more"})"));
    BOOST_TEST(has_fields(ran.event("result"), R"({"outcome": "answer", "text": "polished"})"));
    BOOST_TEST(has_fields(received_by("critic").at(1), R"({"payload": {"outcome": "answer",
        "text": "better", "continuations": 1,
        "totals": {"steps": 3, "calls": 1, "denials": 1, "errors": 0}}})"));
}

BOOST_AUTO_TEST_CASE(used_up_continuations_end_in_limit_and_never_in_answer) {
    deploy({hook("critic", "Stop", R"({"answer": {"decision": "continue", "reason": "again"}})")});
    const auto ran = run(std::vector(6, says("draft")));
    BOOST_TEST(ran.exit_code == 4);
    BOOST_TEST(has_fields(ran.event("result"), R"({"outcome": "limit", "text": "", "steps": 4})"));
    BOOST_TEST(has_fields(received_by("critic").back(), R"({"payload": {"outcome": "limit"}})"));
}

BOOST_AUTO_TEST_CASE(an_observer_gets_every_stored_event_in_order) {
    deploy({hook("watch", "OnEvent")});
    auto stored = run_one_call().events();
    std::erase_if(stored, [](const json::object& event) { return !event.contains("seq"); });
    const auto received = received_by("watch");
    BOOST_TEST_REQUIRE(received.size() == stored.size());
    for (std::size_t index = 0; index < stored.size(); ++index)
        BOOST_TEST(received[index].at("payload") == stored[index]);
}

BOOST_AUTO_TEST_CASE(the_run_does_not_wait_for_an_observer) {
    deploy({hook("slow", "OnEvent", R"({"act": "hang"})", R"("timeout_s": 3000)")});
    const program running(belay_options({"run", "--json", replay_option({says("done")}), "go"}));
    BOOST_TEST(eventually([&] { return contains(running.out(), R"("outcome":"answer")"); }));
}

BOOST_AUTO_TEST_CASE(strict_check_fails_on_an_observer_of_an_unknown_event) {
    for (const auto& [type, exit_code] : {std::pair("tool_result", 0), {"tool_results", 2}}) {
        deploy({fmt::format(R"({{"use": "{}", "config": {{"event": "OnEvent", "types": ["{}"]}}}})",
                            fixture_plugin("scripted_hook"), type)});
        const auto checked = belay({"check", "--strict"});
        BOOST_TEST(checked.exit_code == exit_code, checked.err);
    }
}

BOOST_AUTO_TEST_SUITE_END()
