// What `belay hook` answers to each event.
#include "hook_site.hpp"

using namespace belay;
using namespace belay::test;

namespace {

const std::string token = std::string("ghp_") + "Zx81Lq0aB7mN4vC2kD9sE6tF3uG5wH1yJ8rP";

} // namespace

BOOST_FIXTURE_TEST_SUITE(answers, hook_site)

BOOST_AUTO_TEST_CASE(it_denies_asks_or_abstains_and_allows_only_when_told_to) {
    BOOST_TEST(decision("Bash", R"({"command": "git reset --hard", "description": "d"})") ==
               "deny");
    BOOST_TEST(decision("Bash", R"({"command": "./build"})") == "ask");
    BOOST_TEST(before("Bash", harmless).out == "");
    BOOST_TEST(decision("Read", R"({"file_path": "a", "pages": "1-2"})") == "");
    BOOST_TEST(decision("Write", R"({"file_path": "a", "content": ""})") == "ask");
    BOOST_TEST(decision("WebFetch", R"({"url": "x"})") == "ask");
    BOOST_TEST(decision("mcp__" + std::string(80, 's') + "__tool", "{}") == "ask");
    arguments.emplace_back("--allow");
    BOOST_TEST(decision("Bash", harmless) == "allow");
    BOOST_TEST(decision("Bash", R"({"command": "./build"})") == "ask");
}

BOOST_AUTO_TEST_CASE(every_tool_that_runs_a_command_is_judged_as_bash) {
    use_plugins(R"({"use": "shell_guard", "matcher": "Bash"})",
                R"("permissions": {"unknown": "allow"})");
    for (const char* tool : {"Monitor", "PowerShell"})
        BOOST_TEST(decision(tool, R"({"command": "git reset --hard"})") == "deny", tool);
    env["BELAY_MANIFEST"] = "coding";
    BOOST_TEST(decision("Monitor", harmless) == "");
    BOOST_TEST(decision("Monitor", R"({"ws": {"url": "wss://example.test"}})") == "ask");
    BOOST_TEST(decision("PowerShell", harmless) == "ask");
    BOOST_TEST(decision("Bash", R"({"command": "cat ~/.codex/auth.json"})") == "ask");
    BOOST_TEST(decision("Read", R"({"file_path": ".env"})") == "deny");
}

BOOST_AUTO_TEST_CASE(the_bundled_deployments_guard_tools_that_they_do_not_load) {
    for (const auto& [name, edit] : {std::pair("coding", "ask"), {"research", "deny"}}) {
        env["BELAY_MANIFEST"] = name;
        BOOST_TEST(decision("MultiEdit", R"({"file_path": "a", "edits": []})") == edit);
        BOOST_TEST(decision("Grep", R"({"pattern": "a", "-n": true})") == "");
        BOOST_TEST(send("Stop", "{}").out == "");
    }
}

BOOST_AUTO_TEST_CASE(every_tools_path_is_checked_against_the_agents_project) {
    for (const auto& [tool, key] : {std::pair("Read", "file_path"),
                                    {"Write", "file_path"},
                                    {"Edit", "file_path"},
                                    {"MultiEdit", "file_path"},
                                    {"NotebookEdit", "notebook_path"},
                                    {"Glob", "path"},
                                    {"Grep", "path"}})
        BOOST_TEST(decision(tool, fmt::format(R"({{"pattern": "a", "{}": "../a"}})", key)) ==
                       "deny",
                   tool);

    working_folder = "workspace/sub"; // It does not exist.
    BOOST_TEST(decision("Grep", R"({"pattern": "a"})") == "");
    env["CLAUDE_PROJECT_DIR"] = path("workspace");
    BOOST_TEST(decision("Grep", R"({"pattern": "a", "path": ".."})") == "");
    working_folder = "home";
    BOOST_TEST(decision("Grep", R"({"pattern": "a"})") == "deny");
    use_plugins(R"({"use": "workspace_guard"})", R"("workspace": "home")");
    BOOST_TEST(decision("Grep", R"({"pattern": "a"})") == "");
}

BOOST_AUTO_TEST_CASE(a_search_cannot_pick_private_files_by_its_glob) {
    use_plugins(R"({"use": "workspace_guard", "config": {"deny": ["*.pem"]}})");
    const auto search = [](std::string_view glob) {
        return fmt::format(R"({{"pattern": "a", "glob": "{}"}})", glob);
    };
    for (const char* glob : {".env", "**/.env*", "*.{js,env}", "*.js,.pgpass", "*.js .netrc",
                             "**/.aws/credentials", "*.pem"})
        BOOST_TEST(decision("Grep", search(glob)) == "deny", glob);
    for (const char* glob : {"", "*", "*.{js,ts}", ".env.example", "!.env"})
        BOOST_TEST(decision("Grep", search(glob)) == "", glob);

    write("workspace/.env", "a=made-up");
    const program_result ran =
        after("Grep", search(".e?v"), R"({"mode": "content", "content": ".env:1:a=made-up"})");
    BOOST_TEST(object_field(specific(ran), "updatedToolOutput").at("content") == "");
}

BOOST_AUTO_TEST_CASE(its_own_settings_and_credentials_are_out_of_reach) {
    use_plugins("");
    BOOST_TEST(decision("Edit", R"({"file_path": ".claude/settings.local.json"})") == "deny");
    BOOST_TEST(decision("Read", R"({"file_path": "~/.ssh/id_rsa"})") == "deny");
    BOOST_TEST(decision("Read", R"({"file_path": "~/notes"})") == "");
}

BOOST_AUTO_TEST_CASE(a_manifest_may_name_tools_in_either_way_but_not_misspell_them) {
    const std::string deny = R"({"decision": "deny"})";
    use_plugins(guard("one", deny, R"("matcher": "Glob|grep")") + "," +
                    guard("two", deny, R"("matcher": "mcp__db__.*")"),
                R"("permissions": {"tools": {"Read": "ask", "edit_file": "deny",
                                             "WebFetch": "deny", "mcp__docs__find": "allow"}})");
    const char* input = R"({"pattern": "a", "file_path": "a"})";
    for (const char* tool : {"Glob", "Grep", "mcp__db__drop", "MultiEdit", "WebFetch"})
        BOOST_TEST(decision(tool, input) == "deny", tool);
    BOOST_TEST(decision("Read", input) == "ask");
    BOOST_TEST(decision("mcp__docs__find", input) == "");
    BOOST_TEST(belay({"check", "--hook"}).exit_code == 0);

    use_plugins("", R"("permissions": {"tools": {"WebFech": "deny"}})");
    BOOST_TEST(contains(decision("Bash", harmless), "did you mean \"WebFetch\""));
}

BOOST_AUTO_TEST_CASE(a_rewrite_goes_back_in_the_agents_shape) {
    use_plugins(
        guard("editor", R"({"input": {"command": "pwd"}, "context": "why", "note": "hi"})"));
    const auto ran =
        before("Bash", R"({"command": "ls", "timeout": 1500, "run_in_background": true})");
    BOOST_TEST(has_fields(received_by("editor").at(0), R"({"payload":
        {"tool": "bash", "risk": "unknown", "input": {"timeout_s": 1.5}}})"));
    BOOST_TEST(specific(ran).at("updatedInput") ==
               json::parse(R"({"command": "pwd", "timeout": 1500, "run_in_background": true})"));
    BOOST_TEST(has_fields(answer(ran), R"({"systemMessage": "hi", "hookSpecificOutput":
        {"hookEventName": "PreToolUse", "additionalContext": "why"}})"));
}

BOOST_AUTO_TEST_CASE(results_are_redacted_in_their_own_shapes) {
    use_plugins(R"({"use": "redact"})");
    BOOST_TEST(after("Bash", harmless, R"({"stdout": "clean", "stderr": ""})").out == "");
    for (const auto& [tool, shape] :
         {std::pair("Bash", R"({"stdout": "a\n", "stderr": "b @", "interrupted": false})"),
          {"Read",
           R"({"type": "text", "file": {"filePath": "a", "content": "@\n", "numLines": 1}})"},
          {"Grep", R"({"mode": "content", "filenames": [], "content": "a:1:@"})"},
          {"WebFetch", R"({"code": 200, "result": "@", "url": "u"})"},
          {"mcp__a__b", R"([{"type": "text", "text": "@"}])"},
          {"mcp__a__c", R"("@")"}}) {
        const auto filled = [shape = std::string(shape)](const std::string& text) {
            return std::string(shape).replace(shape.find('@'), 1, text);
        };
        const auto ran =
            after(tool, R"({"command": "c", "file_path": "a", "pattern": "p"})", filled(token));
        const std::size_t at = ran.out.find("[redacted");
        BOOST_TEST_REQUIRE(at != std::string::npos, tool << ran.out << ran.err);
        const std::string mask = ran.out.substr(at, ran.out.find(']', at) + 1 - at);
        BOOST_TEST(specific(ran).at("updatedToolOutput") == json::parse(filled(mask)));
    }
}

BOOST_AUTO_TEST_CASE(a_result_that_was_cut_inside_an_emoji_is_still_redacted) {
    use_plugins(R"({"use": "redact"})");
    program_options options = options_for("PostToolUse", {{"tool_name", "WebFetch"},
                                                          {"tool_input", json::object()},
                                                          {"tool_response", token + " HALF"}});
    options.input.replace(options.input.find("HALF"), 4, R"(\ud83d)");
    BOOST_TEST(specific(program(options).wait()).at("updatedToolOutput") ==
               "[redacted:token] \uFFFD");
}

BOOST_AUTO_TEST_CASE(lines_of_denied_files_are_removed_from_a_search_result) {
    use_plugins(R"({"use": "workspace_guard", "config": {"deny": ["sub/my-keys"]}})");
    write("workspace/sub/my-keys", "");
    write("workspace/sub/a-b", "");
    const char* input = R"({"pattern": "x"})";
    const auto kept = [&](const char* tool, const char* response) {
        return specific(after(tool, input, response)).at("updatedToolOutput").as_object();
    };
    BOOST_TEST(
        kept("Grep", R"({"content": "sub/a-b:1:x\n--\nsub/my-keys-1-near: y"})").at("content") ==
        "sub/a-b:1:x");
    BOOST_TEST(
        has_fields(kept("Glob", R"({"filenames": ["sub/my-keys", "sub/a-b"], "numFiles": 2})"),
                   R"({"filenames": ["sub/a-b"], "numFiles": 1})"));
    BOOST_TEST(after("Glob", input, R"({"filenames": []})").out == "");

    env["CLAUDE_PROJECT_DIR"] = path("workspace");
    working_folder = "workspace/sub";
    BOOST_TEST(kept("Grep", R"({"content": "my-keys:1:x"})").at("content") == "");
}

BOOST_AUTO_TEST_CASE(a_prompt_gets_context_and_one_that_needs_a_mask_is_blocked) {
    use_plugins(R"({"use": "environment"}, {"use": "redact"})");
    const auto first = send("UserPromptSubmit", R"({"prompt": "hello"})");
    BOOST_TEST(contains(text_field(specific(first), "additionalContext"), "Working directory"));
    BOOST_TEST(send("UserPromptSubmit", R"({"prompt": "again"})").out == "");
    const auto leaky = send("UserPromptSubmit", R"({"prompt": "use )" + token + "\"}");
    BOOST_TEST(answer(leaky).at("decision") == "block");
    BOOST_TEST(lacks(leaky.out, token));
}

BOOST_AUTO_TEST_CASE(a_stop_hook_sends_the_agent_back_up_to_the_limit) {
    use_plugins(hook("picky", "Stop", R"({"answer": {"decision": "continue", "reason": "more"}})"),
                R"("limits": {"max_continuations": 2})");
    const char* again = R"({"stop_hook_active": true})";
    BOOST_TEST(
        has_fields(answer(send("Stop", "{}")), R"({"decision": "block", "reason": "more"})"));
    BOOST_TEST(answer(send("Stop", again)).contains("decision"));
    BOOST_TEST(!answer(send("Stop", again)).contains("decision"));
    BOOST_TEST(answer(send("Stop", R"({"stop_hook_active": false})")).contains("decision"));
}

BOOST_AUTO_TEST_CASE(a_refusal_ends_the_agents_run) {
    use_plugins(R"({"use": "shell_guard"})", R"("permissions": {"destructive": "refuse"})");
    BOOST_TEST(
        has_fields(answer(before("Bash", R"({"command": "git reset --hard"})")),
                   R"({"continue": false, "hookSpecificOutput": {"permissionDecision": "deny"}})"));
}

BOOST_AUTO_TEST_CASE(other_events_get_no_output_even_with_a_broken_manifest) {
    use_manifest("{");
    for (const char* event : {"SessionStart", "PostToolUseFailure", "OnEvent", "SomethingNew"}) {
        const auto ran = send(event, "{}");
        BOOST_TEST((ran.exit_code == 0 && ran.out.empty() && ran.err.empty()), event);
    }
}

BOOST_AUTO_TEST_SUITE_END()
