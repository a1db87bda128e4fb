// The path of a call, through the built program.
#include "tests/support/probe_site.hpp"

using namespace belay;
using namespace belay::test;

BOOST_FIXTURE_TEST_SUITE(path_of_a_call, probe_site)

BOOST_AUTO_TEST_CASE(an_unknown_tool_and_a_bad_input_say_what_to_correct) {
    deploy({hook("watch", "PreToolUse")});
    const auto unknown = call("lokk", "{}");
    BOOST_TEST(unknown.exit_code == 1);
    BOOST_TEST(contains(unknown.content(), "Did you mean look?"));
    BOOST_TEST(contains(call("delete_pod", "{}").content(), "\"delete_pod\". The tools are: "));

    const auto bad = call("look", R"({"text": 7})");
    BOOST_TEST(bad.exit_code == 1);
    BOOST_TEST(contains(bad.content(), "text"));
    BOOST_TEST(contains(bad.content(), "string"));
    BOOST_TEST(received_by("watch").empty());
    BOOST_TEST(trace() == "");
}

BOOST_AUTO_TEST_CASE(every_hook_runs_in_order_even_after_a_denial) {
    deploy({guard("first", R"({"decision": "deny", "reason": "not today"})"),
            guard("second", R"({"decision": "allow"})")});
    const auto denied = call("look", "{}");
    BOOST_TEST(denied.exit_code == 3);
    BOOST_TEST(denied.content() == "Denied by first: not today");
    BOOST_TEST(has_fields(denied.event("tool_decision"), R"({"decision": "deny", "by": "first",
        "hooks": [{"plugin": "first", "decision": "deny", "reason": "not today"},
                  {"plugin": "second", "decision": "allow"}]})"));
    BOOST_TEST(trace() == "");
}

BOOST_AUTO_TEST_CASE(a_matcher_takes_whole_tool_names) {
    deploy({guard("picky", R"({"decision": "deny"})", R"("matcher": "loo|wr.*")")});
    BOOST_TEST(explain("look", "{}").exit_code == 0);
    BOOST_TEST(has_fields(explain("wreck", "{}").event("tool_decision"), R"({"by": "picky"})"));
}

BOOST_AUTO_TEST_CASE(hooks_get_the_session_and_resolved_paths_and_the_tool_its_admitted_risk) {
    std::filesystem::create_symlink(path("home"), path("workspace/link"));
    deploy({guard("rater", R"({"risk": "read"})")});
    const auto ran = call("mystery", R"({"file": "link/notes"})");
    BOOST_TEST(has_fields(json::parse(ran.content()).as_object(), R"({"risk": "read"})"));

    const json::value received = received_by("rater").at(0);
    BOOST_TEST(received.at_pointer("/payload/risk") == "unknown");
    BOOST_TEST(received.at_pointer("/payload/input/file") == path("workspace/link/notes").c_str());
    BOOST_TEST(received.at_pointer("/payload/paths/0/resolved") == path("home/notes").c_str());
    BOOST_TEST(received.at_pointer("/session/workspace") == path("workspace").c_str());
    BOOST_TEST(received.at_pointer("/session/session_id") ==
               ran.event("tool_result").at("session_id"));
    BOOST_TEST(received.at_pointer("/session/dry_run") == false);
}

BOOST_AUTO_TEST_CASE(what_runs_after_a_rewrite_is_what_earlier_hooks_checked) {
    const std::string rewriter = guard("rewriter", R"({"input": {"text": "new"}})");
    deploy({hook("earlier", "PreToolUse"), rewriter, hook("later", "PreToolUse")});
    BOOST_TEST(call("look", R"({"text": "old"})").exit_code == 0);
    BOOST_TEST(trace() == "+new -new ");
    BOOST_TEST(received_by("earlier").size() == 2);
    BOOST_TEST(
        has_fields(received_by("earlier").at(1), R"({"payload": {"input": {"text": "new"}}})"));
    BOOST_TEST(received_by("rewriter").size() == 1);
    BOOST_TEST(received_by("later").size() == 1);

    for (const std::string when : {"old", "new"}) {
        deploy({hook("earlier", "PreToolUse",
                     R"({"when": ")" + when + R"(", "answer": {"decision": "deny"}})"),
                rewriter});
        BOOST_TEST(contains(call("look", R"({"text": "old"})").content(), "Denied by earlier"));
    }
}

BOOST_AUTO_TEST_CASE(an_allow_or_a_low_rating_does_not_carry_over_to_a_rewritten_input) {
    deploy({hook("earlier", "PreToolUse",
                 R"({"when": "old", "answer": {"decision": "allow", "risk": "read"}})"),
            guard("rewriter", R"({"input": {"text": "new"}})")});
    BOOST_TEST(has_fields(explain("mystery", R"({"text": "old"})").event("tool_decision"),
                          R"({"risk": "unknown", "decision": "ask", "input": {"text": "new"}})"));
}

BOOST_AUTO_TEST_CASE(a_second_rewrite_or_an_invalid_one_denies) {
    deploy(
        {guard("one", R"({"input": {"text": "1"}})"), guard("two", R"({"input": {"text": "2"}})")});
    BOOST_TEST(contains(call("look", "{}").content(), "Denied by one: it would change the input"));
    deploy({guard("one", R"({"input": {"text": 1}})")});
    BOOST_TEST(contains(call("look", "{}").content(), "Denied by one:"));
    BOOST_TEST(trace() == "");
}

BOOST_AUTO_TEST_CASE(with_nobody_to_ask_an_ask_is_a_denial) {
    const auto asked = call("change", "{}");
    BOOST_TEST(asked.exit_code == 3);
    BOOST_TEST(contains(asked.content(), "Denied by permissions: it needs approval"));
    BOOST_TEST(trace() == "");
}

BOOST_AUTO_TEST_CASE(no_permission_lets_a_tool_write_a_protected_path) {
    write("workspace/.git/config", "");
    std::filesystem::create_symlink(path("manifest.json"), path("workspace/innocent"));
    deploy({}, R"("permissions": {"write": "allow"})");
    for (const std::string& file :
         {std::string("innocent"), std::string(".git/config"), std::string(".git/hooks/pre-commit"),
          fixture_plugin("probe"), path("state/belay/sessions/x.jsonl").native()})
        BOOST_TEST(
            contains(call("change", R"({"file": ")" + file + "\"}").content(), "is protected"));
    BOOST_TEST(trace() == "");
    BOOST_TEST(call("change", R"({"file": "notes"})").exit_code == 0);
}

BOOST_AUTO_TEST_CASE(post_hooks_run_in_order_on_errors_too_and_see_the_data) {
    deploy(
        {hook("first", "PostToolUse", R"({"answer": {"content": "changed", "context": "mind"}})"),
         hook("second", "PostToolUse")});
    const auto failed = call("look", R"({"act": "fail"})");
    BOOST_TEST(
        has_fields(failed.event("tool_result"), R"({"content": "changed", "is_error": true})"));
    BOOST_TEST(has_fields(failed.event("context"), R"({"by": "first", "text": "mind"})"));
    BOOST_TEST(has_fields(received_by("second").at(0), R"({"payload": {"content": "changed"}})"));

    call("look", R"({"act": "data"})");
    BOOST_TEST(has_fields(received_by("first").at(1), R"({"payload": {"data": {"rows": 3}}})"));
}

BOOST_AUTO_TEST_CASE(explain_runs_no_tool_and_stores_nothing) {
    deploy({hook("watch", "PreToolUse")});
    BOOST_TEST(explain("look", "{}").exit_code == 0);
    BOOST_TEST(explain("change", "{}").exit_code == 3);
    BOOST_TEST(trace() == "");
    BOOST_TEST(has_fields(received_by("watch").at(0), R"({"session": {"dry_run": true}})"));
    BOOST_TEST(std::filesystem::is_empty(path("state/belay/sessions")));
}

BOOST_AUTO_TEST_CASE(expect_passes_only_on_that_decision_with_no_hook_failed) {
    BOOST_TEST(belay({"explain", "change", "{}", "--expect", "ask"}).exit_code == 0);
    BOOST_TEST(belay({"explain", "look", "{}", "--expect", "deny"}).exit_code == 1);
    BOOST_TEST(belay({"explain", "nothing", "{}", "--expect", "deny"}).exit_code == 1);
    deploy({hook("broken", "PreToolUse", R"({"act": "fail"})")});
    BOOST_TEST(belay({"explain", "look", "{}", "--expect", "deny"}).exit_code == 1);
    deploy({hook("broken", "PreToolUse", R"({"act": "fail"})", R"("on_failure": "ignore")")});
    BOOST_TEST(belay({"explain", "look", "{}", "--expect", "allow"}).exit_code == 1);
}

BOOST_AUTO_TEST_SUITE_END()
