// What a person's answer allows beyond its own call.
#include "tests/support/probe_site.hpp"

#include <fmt/core.h>

namespace belay::test {
namespace {

/// An application that gives one answer to every request, and prints the events.
constexpr auto application = R"(
import json, subprocess, sys
belay = subprocess.Popen(sys.argv[2:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
def send(**message): print(json.dumps(message), file=belay.stdin, flush=True)
send(type="prompt", text="go")
for event in map(json.loads, belay.stdout):
    print(json.dumps(event))
    if event["type"] == "approval_request":
        send(type="approval", call_id=event["call_id"], **json.loads(sys.argv[1]))
    elif event["type"] == "result":
        belay.stdin.close()
)";

constexpr auto for_session = R"({"approve": true, "for_session": true})";

struct approval_site : probe_site {
    program_result chat(const std::string& answer, std::vector<json::object> replies) const {
        replies.push_back(says("done"));
        program_options options = belay_options({"chat", "--json", replay_option(replies)});
        options.command.insert(options.command.begin(),
                               {"/usr/bin/env", "python3", "-c", application, answer});
        return program(options).wait();
    }

    /// Makes a call for each letter, and gives the letters of those that were asked about.
    std::string asked_about(std::string_view letters, const std::string& answer) const {
        std::vector<json::object> replies;
        for (const char letter : letters)
            replies.push_back(calls("change", fmt::format(R"({{"text": "<{}>"}})", letter)));
        std::string asked;
        for (const json::object& request : chat(answer, replies).events("approval_request"))
            asked += text_field(object_field(request, "input"), "text").at(1);
        return asked;
    }

    approval_site() {
        deploy({hook("guard", "PreToolUse", R"(
            {"when": "<a>", "answer": {"approval_scopes": ["a"]}},
            {"when": "<b>", "answer": {"approval_scopes": ["b"]}},
            {"when": "<c>", "answer": {"approval_scopes": ["a", "b"]}},
            {"when": "<d>", "answer": {"approval_scopes": ["a"], "risk": "destructive"}},
            {"when": "<h>", "answer": {"approval_scopes": ["a"], "decision": "ask"}},
            {"when": "<n>", "answer": {"approval_scopes": ["a"], "needs_network": true}},
            {"when": "<x>", "answer": {}})")},
               R"("permissions": {"write": "ask", "unknown": "ask", "destructive": "ask"})");
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(approvals, approval_site)

BOOST_AUTO_TEST_CASE(a_call_is_covered_once_all_of_its_scopes_are_allowed) {
    BOOST_TEST(asked_about("aacb", for_session) == "ac");
    BOOST_TEST(asked_about("abc", for_session) == "ab");
    BOOST_TEST(asked_about("aa", R"({"approve": true})") == "aa");
    BOOST_TEST(asked_about("aa", R"({"approve": false, "for_session": true})") == "aa");
}

BOOST_AUTO_TEST_CASE(no_scope_covers_a_destructive_call_the_network_or_a_hooks_ask) {
    BOOST_TEST(asked_about("addhhnnxx", for_session) == "addhhnnxx");
    BOOST_TEST(asked_about("dhna", for_session) == "dhna");
}

BOOST_AUTO_TEST_CASE(the_journal_names_the_scope_and_the_model_gets_the_reason) {
    const json::object a = calls("change", R"({"text": "<a>"})");
    const program_result allowed = chat(for_session, {a, a});
    BOOST_TEST(has_fields(allowed.event("approval_request"), R"({"scopes": ["a"]})"));
    BOOST_TEST(has_fields(allowed.event("tool_decision"), R"({"decision": "allow", "by": "user",
                                                     "reason": "approved for this session: a"})"));
    BOOST_TEST(chat(R"({"approve": false, "message": "use b"})", {a}).content() ==
               "Denied by user: not approved when asked. The user says: use b");
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
