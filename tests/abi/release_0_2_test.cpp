// A plugin, a manifest and a journal that use what release 0.2 added still behave the same.
#include "tests/host/frontends/served_site.hpp"
#include "tests/support/model_server.hpp"

#include <fmt/format.h>

namespace belay::test {
namespace {

struct release_0_2_site : served_site {
    release_0_2_site() {
        use_manifest(read_text(source_path("tests/abi/v1_0.2/manifest.json")));
        std::filesystem::copy_file(fixture_plugin("v1_0.2_gate"), path("libv1_0.2_gate.so"));
        std::filesystem::copy(source_path("host/deployments/kubernetes/demo/snapshot"),
                              path("cluster"), std::filesystem::copy_options::recursive);
        write("signatures.txt", "licence_expired licen[cs]e .* has expired\n");
        env["SERVER"] = refusing_url();
        env.erase("BELAY_TOKEN");
    }

    std::string decision_on(std::string_view tool, std::string_view input = "{}") const {
        return std::string(text_field(explain(tool, input).event("tool_decision"), "decision"));
    }
};

/// Has the frozen journal in its state folder, and the plugins that it was written with.
struct old_session_site : served_site {
    old_session_site() {
        write(fmt::format("state/belay/sessions/{}.jsonl", id), stored.out);
        use_model(R"({"provider": "none"})");
    }

    void use_model(std::string_view entry) {
        use_manifest(fmt::format(R"({{"version": 1, "workspace": "workspace", "models": [{}],
            "plugins": [{{"use": "{}"}}, {{"use": "{}", "name": "guest"}}, {{"use": "files"}}],
            "permissions": {{"tools": {{"peek": "refuse"}}}}}})",
                                 entry, fixture_plugin("v1_0.2"), fixture_plugin("v1_0.2_gate")));
    }

    /// The request with which a model of the session is asked to go on.
    json::object resume_with(std::string_view provider, std::string_view model,
                             std::string_view more = {}) {
        const model_server next({says(R"({"tool": "answer", "input": {"text": "done"}})")});
        use_model(next.entry(provider, model, more));
        const program_result ran = belay({"run", "--json", "--resume", id});
        BOOST_TEST_REQUIRE(ran.exit_code == 0, ran.err);
        return next.body(0);
    }

    const program_result stored{.out = read_text(source_path("tests/abi/v1_0.2/journal.jsonl"))};
    const std::string id{text_field(stored.event("session_start"), "session_id")};
};

json::object parsed(std::string_view text) {
    return json::parse(text).as_object();
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(release_0_2, release_0_2_site)

BOOST_AUTO_TEST_CASE(the_plugins_answers_count) {
    BOOST_TEST(decision_on("fetch") == "ask");
    BOOST_TEST(decision_on("mirror") == "allow");
    BOOST_TEST(decision_on("wipe") == "ask");
    BOOST_TEST(decision_on("read_file", R"({"file_path": "a.private"})") == "deny");
    write("workspace/inside", "seen");
    write("outside", "unseen");
    BOOST_TEST(call("peek", "{}").content() == "seen");
    BOOST_TEST(call("change", "{}").events("state").empty());

    use_manifest(R"({"version": 1, "plugins": [{"use": "./libv1_0.2_gate.so"}],
        "permissions": {"write": "allow", "unknown": "allow"}, "output_schema": {"minimum": 1}})");
    BOOST_TEST(call("stall", "{}").event("tool_result").at("status") == "unknown_effect");
    BOOST_TEST(has_fields(call("change", "{}").event("state"), R"({"patch": {"ran": true}})"));
    BOOST_TEST(
        has_fields(parsed(call("fetch", "{}").content()), R"({"payload": {"network": true}})"));
    const json::object created = parsed(call("creation", "{}").content());
    BOOST_TEST(has_fields(created, R"({"payload": {"output_schema": {"minimum": 1}}})"));
    BOOST_TEST(
        contains(belay({"--version"}).out, created.at("payload").at("host_version").as_string()));
}

BOOST_AUTO_TEST_CASE(the_plugin_is_told_who_asked_and_who_approved) {
    serve({calls("change", "{}"), says("done")});
    token = "token-of-the-user";
    const std::string route = start_session("why is db down?");
    const json::object request =
        await_state(route, "awaiting_approval").at("approvals").at(0).as_object();
    BOOST_TEST(has_fields(request, R"({"scopes": ["changes"]})"));
    const std::string approval =
        fmt::format("{}/approvals/{}", route, text_field(request, "call_id"));
    BOOST_TEST(post(approval, R"({"decision": "allow"})").status == 403);
    token = "token-of-the-lead";
    BOOST_TEST(post(approval, R"({"decision": "allow"})").status == 200);
    token = "token-of-the-user";
    await_state(route, "idle");

    const program_result stored{.out = journal_of(route)};
    BOOST_TEST(has_fields(parsed(stored.content()), R"({"session": {"entry": "guest"},
        "payload": {"entry": "guest", "prompted_by": "user", "approved_by": "lead",
                    "approved_preview": "the preview", "hidden": ["*.private"]}})"));
    BOOST_TEST(has_fields(parsed(text_field(stored.events("note").at(0), "text")),
                          R"({"payload": {"prompted_by": "user"}})"));
    BOOST_TEST(contains(stored.out, R"("text":"from the hook")"));
    BOOST_TEST(has_fields(stored.event("reminder"), R"({"by": "guest", "text": "from the tool"})"));
}

BOOST_AUTO_TEST_CASE(the_plugin_groups_alerts) {
    serve({says("done")}, {"--set=kubernetes.scan_first=false"});
    token = "token-of-the-pager";
    const api_response taken = send({alert("a"), alert("b", "2031-01-01T00:00:00Z"), alert("c")});
    BOOST_TEST(describe_receipts(taken) == "503 started started deferred");
    token = "token-of-the-user";
    BOOST_TEST(await_state(route_of(taken, 0), "idle").at("id") ==
               await_state(route_of(taken, 1), "idle").at("id"));
}

BOOST_AUTO_TEST_CASE(the_manifest_decides_as_it_did) {
    const program_result checked = belay({"check", "--strict"});
    BOOST_TEST_REQUIRE(checked.exit_code == 0, checked.err);
    BOOST_TEST(decision_on("grep", R"({"pattern": "a", "limit": 1001})") == "ask");
    BOOST_TEST(decision_on("bash", R"({"command": "rm a"})") == "deny");
    BOOST_TEST(contains(call("scan_namespace", "{}").content(), R"("muted":1)"));
    BOOST_TEST(
        contains(call("list_resources", R"({"namespace": "other"})").content(), "namespaces"));
    env["TEAM_NAME"] = "us";
    BOOST_TEST(contains(call("bash", R"({"command": "echo $TEAM_NAME"})").content(), "us\n"));
    const json::object glob = calls("glob", R"({"pattern": "*"})");
    BOOST_TEST(run({glob, glob, says("done")}).content().starts_with("Denied by policy:"));
}

BOOST_AUTO_TEST_CASE(the_manifest_asks_each_model_in_its_way) {
    const model_server down({fails(404, "{}")});
    env["SERVER"] = down.url();
    write("workspace/TEAM.md", "Mind the gap.");
    const program_result ran = belay({"run", "--json", "what broke?"});
    BOOST_TEST(has_fields(ran.event("result"), R"({"outcome": "answer", "no_model": true})"));
    BOOST_TEST(down.body(0).contains("format"));
    BOOST_TEST(contains(json::serialize(down.body(1).at("messages")), "Mind the gap."));
    const std::string offered = json::serialize(down.body(2).at("tools"));
    BOOST_TEST(down.body(2).contains("input"));
    BOOST_TEST(contains(offered, R"("name":"grep")"));
    BOOST_TEST(lacks(offered, "ignore_case"));
}

BOOST_FIXTURE_TEST_CASE(the_journal_is_read_whole, old_session_site) {
    BOOST_TEST(belay({"journal", "verify", id}).exit_code == 0);
    for (const char* view : {"show", "report"}) {
        const std::string shown = belay({"journal", view, id}).out;
        for (const char* fact : {"lead", "approved for this session", "look"})
            BOOST_TEST(contains(shown, fact));
    }
    BOOST_TEST(has_fields(parsed(belay({"journal", "cost", "--json"}).out),
                          R"({"replies": 8, "cost_usd": 0.04})"));
    BOOST_TEST(has_fields(parsed(belay({"journal", "recheck", "--json"}).out),
                          R"({"calls": 11, "changes": []})"));
    serve({});
    BOOST_TEST(has_fields(get("/v1/sessions/" + id).fields(),
                          R"({"state": "idle", "result": {"no_model": true}})"));
}

BOOST_FIXTURE_TEST_CASE(the_journal_resumes_with_the_same_history, old_session_site) {
    const std::string history =
        json::serialize(resume_with("openai", "large", R"(, "api": "responses")"));
    for (const char* kept :
         {"Tidy up", "Change it twice", "from the tool", "Two changes were made", "last-reasoning"})
        BOOST_TEST(contains(history, kept));
    for (const char* dropped : {"first-reasoning", "<tool_call>"})
        BOOST_TEST(lacks(history, dropped));
    BOOST_TEST(resume_with("ollama", "small").contains("format"), "its calls are constrained");
    BOOST_TEST(belay({"journal", "verify", id}).exit_code == 0);
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
