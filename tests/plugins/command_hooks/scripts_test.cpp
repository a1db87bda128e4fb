// Real scripts, through the built program.
#include "tests/support/probe_site.hpp"

#include <fmt/format.h>

using namespace belay;
using namespace belay::test;

namespace {

struct handler {
    std::string event;
    std::string command;
    std::string matcher;
    json::object more;
};

std::string prints(std::string_view event, std::string_view fields) {
    return fmt::format(R"(echo '{{"hookSpecificOutput": {{"hookEventName": "{}", {}}}}}')", event,
                       fields);
}

const std::string record = R"(cat >> "$CLAUDE_PROJECT_DIR/../received")";
const std::string ignoring = R"("on_failure": "ignore")";

struct script_site : site {
    /// `keys` are more of the plugin's entry, and `later` is an entry after it.
    void deploy(const std::vector<handler>& handlers, std::string_view keys = {},
                std::string_view later = {}) {
        json::object hooks;
        for (const handler& given : handlers) {
            json::object made = given.more;
            made.insert({{"type", "command"}, {"command", given.command}});
            hooks.emplace(given.event, json::array())
                .first->value()
                .as_array()
                .emplace_back(
                    json::object{{"matcher", given.matcher}, {"hooks", json::array(1, made)}});
        }
        deploy_text(json::serialize(json::object{{"hooks", hooks}}), keys, later);
    }

    void deploy_text(std::string_view settings, std::string_view keys = {},
                     std::string_view later = {}) {
        write("workspace/.claude/settings.json", settings);
        use_manifest(
            fmt::format(R"({{"version": 1, "permissions": {{"write": "allow"}}, "plugins": [
            {{"use": "files"}}, {{"use": "shell", "config": {{"sandbox": "off"}}}},
            {{"use": "command_hooks", "config": {{"settings": ["workspace/.claude/settings.json"]}},
              {}}}, {}]}})",
                        keys, later));
    }

    std::vector<json::object> received() const {
        return program_result{.out = read("received")}.events();
    }

    program_result write_note() const {
        return call("write_file", R"({"file_path": "note", "content": "x"})");
    }
};

const handler allows_bash{"PreToolUse", prints("PreToolUse", R"("permissionDecision": "allow")"),
                          "Bash"};

} // namespace

BOOST_FIXTURE_TEST_SUITE(scripts, script_site)

BOOST_AUTO_TEST_CASE(every_event_comes_once_in_order_and_in_claude_codes_shape) {
    std::vector handlers{allows_bash};
    for (const char* event : {"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse",
                              "PostToolUseFailure", "Stop", "SessionEnd", "Stop"})
        handlers.push_back({event, record});
    deploy(handlers);
    write("workspace/a.txt", "one\ntwo\n");
    const auto ran = run({calls("read_file", R"({"file_path": "a.txt"})"),
                          calls("bash", R"({"command": "echo no; exit 3", "timeout_s": 1.5})"),
                          calls("bash", R"({"command": "grep three a.txt"})"), says("done")});
    BOOST_TEST(ran.events().back().at("type") == "result");

    const auto got = received();
    BOOST_TEST_REQUIRE(got.size() == 10);
    BOOST_TEST(has_fields(got[0], R"({"hook_event_name": "SessionStart", "source": "startup"})"));
    BOOST_TEST(has_fields(got[1], R"({"hook_event_name": "UserPromptSubmit", "prompt": "go"})"));
    BOOST_TEST(got[2].at("tool_input").at("file_path") == path("workspace/a.txt").c_str());
    BOOST_TEST(has_fields(got[3], R"({"tool_name": "Read", "tool_response":
        {"type": "text", "file": {"content": "one\ntwo\n", "totalLines": 2}}})"));
    BOOST_TEST(has_fields(got[4], R"({"tool_name": "Bash", "tool_input": {"timeout": 1500}})"));
    BOOST_TEST(text_field(got[5], "error").starts_with("Exit code 3\nno"));
    BOOST_TEST(has_fields(got[7], R"({"hook_event_name": "PostToolUse",
                                      "tool_response": {"stdout": ""}})"));
    BOOST_TEST(
        has_fields(got[8], R"({"stop_hook_active": false, "last_assistant_message": "done"})"));
    BOOST_TEST(has_fields(got[9], R"({"hook_event_name": "SessionEnd", "reason": "other"})"));
    BOOST_TEST(got[9].at("session_id") == ran.event("result").at("session_id"));
}

BOOST_AUTO_TEST_CASE(call_runs_the_session_scripts_and_explain_only_pre_tool_use) {
    deploy({{"SessionStart", record}, {"PreToolUse", record + "; exit 2"}, {"SessionEnd", record}});
    BOOST_TEST(explain("glob", R"({"pattern": "*"})").exit_code == 3);
    BOOST_TEST(received().size() == 1);
    BOOST_TEST(write_note().exit_code == 3);
    BOOST_TEST_REQUIRE(received().size() == 4);
    BOOST_TEST(received()[1].at("hook_event_name") == "SessionStart");
    BOOST_TEST(received()[3].at("hook_event_name") == "SessionEnd");
}

BOOST_AUTO_TEST_CASE(a_broken_script_blocks_unless_ignored_and_never_hides_a_denial) {
    for (const char* broken :
         {"./missing.sh", "exit 1", "kill -KILL $$", "sleep 60", "echo '{\"a'"}) {
        BOOST_TEST_CONTEXT(broken) {
            handler fails{"PreToolUse", broken};
            if (fails.command == "sleep 60")
                fails.more["timeout"] = 0.05;
            deploy({fails});
            const auto blocked = write_note();
            BOOST_TEST(blocked.exit_code == 3);
            BOOST_TEST(contains(text_field(blocked.event("hook_failed"), "reason"), broken));

            deploy({fails, {"PreToolUse", "echo not that >&2; exit 2"}}, ignoring);
            BOOST_TEST(write_note().content() == "Denied by command_hooks: not that");
            deploy({fails}, ignoring);
            const auto passed = write_note();
            BOOST_TEST(passed.exit_code == 0);
            BOOST_TEST(contains(text_field(passed.event("note"), "text"), broken));

            fails.more["onFailure"] = "block";
            deploy({fails}, ignoring);
            BOOST_TEST(write_note().exit_code == 3);
        }
    }
}

BOOST_AUTO_TEST_CASE(the_manifests_timeout_does_not_hide_a_denial_either) {
    deploy({{"PreToolUse", "sleep 60"}, {"PreToolUse", "exit 2"}},
           ignoring + R"(, "timeout_s": 4)");
    BOOST_TEST(write_note().exit_code == 3);
}

BOOST_AUTO_TEST_CASE(only_prompts_and_calls_are_blocked_by_a_failure) {
    deploy({{"UserPromptSubmit", "exit 1"}});
    BOOST_TEST(run({says("done")}).exit_code == 3);
    deploy({{"SessionStart", "exit 1"}, {"PostToolUse", "exit 1"}, {"Stop", "exit 1"}});
    const auto ran = run({calls("glob", R"({"pattern": "*"})"), says("done")});
    BOOST_TEST(ran.exit_code == 0);
    BOOST_TEST(ran.event("tool_result").at("is_error") == false);
    BOOST_TEST(ran.events("note").size() == 2);
}

BOOST_AUTO_TEST_CASE(a_script_may_ignore_its_input_flood_both_pipes_and_leave_a_child) {
    deploy(
        {{"PreToolUse", "sleep 600 & head -c 3000000 /dev/zero | tr '\\0' x | tee /dev/stderr"}});
    const json::object input{{"file_path", "big"}, {"content", std::string(1 << 20, 'y')}};
    const auto ran = run({calls("write_file", json::serialize(input)), says("done")});
    BOOST_TEST(ran.event("tool_result").at("is_error") == false);
}

BOOST_AUTO_TEST_CASE(a_rewrite_comes_back_in_belays_shape_and_is_checked_by_the_others) {
    const handler rewrites{"PreToolUse", prints("PreToolUse", R"("permissionDecision": "allow",
        "updatedInput": {"command": "echo new", "timeout": 9000, "description": "d"})")};
    deploy({rewrites});
    const auto ran = call("bash", R"({"command": "echo old"})");
    BOOST_TEST(ran.event("tool_decision").at("input") ==
               json::parse(R"({"command": "echo new", "timeout_s": 9})"));
    BOOST_TEST(ran.content() == "new\n");

    deploy({rewrites, {"PreToolUse", "if grep -q 'echo new'; then exit 2; fi"}});
    BOOST_TEST(call("bash", R"({"command": "echo old"})").exit_code == 3);
}

BOOST_AUTO_TEST_CASE(a_script_runs_again_only_for_a_change_that_it_can_see) {
    deploy({{"PreToolUse", record}}, "",
           guard("editor", R"({"input": {"pattern": "a", "exclude": ["*.log"]}})"));
    BOOST_TEST(contains(call("grep", R"({"pattern": "a"})").out, "rewrote"));
    BOOST_TEST(received().size() == 1);

    deploy({{"PreToolUse", record}}, "", guard("editor", R"({"input": {"pattern": "b"}})"));
    BOOST_TEST(call("grep", R"({"pattern": "a"})").exit_code == 0);
    BOOST_TEST_REQUIRE(received().size() == 3);
    BOOST_TEST(received()[2].at("tool_input").at("pattern") == "b");
}

BOOST_AUTO_TEST_CASE(context_and_new_output_reach_the_model) {
    deploy({{"SessionStart", "echo at start"},
            {"UserPromptSubmit", prints("UserPromptSubmit", R"("additionalContext": "at prompt")")},
            {"PostToolUse", "echo lint failed >&2; exit 2"},
            {"PostToolUse", prints("PostToolUse", R"("updatedToolOutput":
                 {"type": "text", "file": {"content": "other"}})")}});
    write("workspace/a.txt", "one\n");
    const auto ran = run({calls("read_file", R"({"file_path": "a.txt"})"), says("done")});
    BOOST_TEST(ran.events("context").at(0).at("text") == "at start\nat prompt");
    BOOST_TEST(ran.events("context").at(1).at("text") == "lint failed");
    BOOST_TEST(ran.content() == "1\tother");
}

BOOST_AUTO_TEST_CASE(a_stop_script_finds_the_last_reply_in_the_transcript) {
    deploy(
        {{"Stop", R"sh(file=$(sed 's/.*"transcript_path":"\([^"]*\)".*/\1/'); cp "$file" ../received
        grep '"role":"assistant"' "$file" | tail -1 | grep -q finished ||
          echo '{"decision": "block", "reason": "keep going"}')sh"}});
    const auto ran = run({calls("glob", R"({"pattern": "*"})"), says("half"), says("finished")});
    BOOST_TEST(ran.event("result").at("text") == "finished");
    const auto lines = received();
    BOOST_TEST_REQUIRE(lines.size() == 6);
    BOOST_TEST(json::value(lines[1]).at_pointer("/message/content/0/name") == "Glob");
    BOOST_TEST(has_fields(lines[4], R"({"type": "user", "message": {"content": "keep going"}})"));
    BOOST_TEST(lines[4].at("parentUuid") == lines[3].at("uuid"));
}

BOOST_AUTO_TEST_CASE(arguments_conditions_and_background_scripts) {
    deploy({{"PreToolUse", "touch", "", {{"args", json::array(1, "${CLAUDE_PROJECT_DIR}/a b;")}}},
            {"PreToolUse", "exit 2", "", {{"if", "Edit(*.lock)"}}},
            {"PreToolUse", "touch behind; exit 2", "", {{"async", true}}},
            {"PostToolUse", "until [ -e behind ]; do sleep 0.01; done"}});
    BOOST_TEST(write_note().exit_code == 0);
    BOOST_TEST(exists(path("workspace/a b;")));
    BOOST_TEST(call("write_file", R"({"file_path": "a.lock", "content": ""})").exit_code == 3);
}

BOOST_AUTO_TEST_CASE(no_tool_may_change_the_settings_or_a_script) {
    write("workspace/my hooks/check.sh", "");
    deploy({{"Stop", R"(sh "$CLAUDE_PROJECT_DIR"/'my hooks/check.sh')"}});
    for (const char* file : {".claude/settings.json", "my hooks/check.sh"})
        BOOST_TEST(contains(
            call("write_file", fmt::format(R"({{"file_path": "{}", "content": ""}})", file))
                .content(),
            "is protected"));
}

BOOST_AUTO_TEST_CASE(settings_may_have_a_bom_crlf_and_any_file_name) {
    use_manifest(R"({"plugins": [{"use": "files"},
        {"use": "command_hooks", "config": {"settings": ["мои файлы/my settings.json"]}}]})");
    write("мои файлы/my settings.json",
          "\uFEFF{\"hooks\": {\"PreToolUse\": [{\"hooks\": [\r\n"
          R"({"type": "command", "command": "echo нельзя 禁止 >&2; exit 2"}]}]}})");
    BOOST_TEST(write_note().content() == "Denied by command_hooks: нельзя 禁止");
    for (const auto& [text, cause] :
         std::map<std::string, std::string>{{"{\n\"env\": {\"A\": \"caf\xE9\"}}", "2 is not UTF-8"},
                                            {std::string("\xFF\xFE{\0}\0", 6), "UTF-16"},
                                            {"// Ours.\n{}", "no comments"}}) {
        write("мои файлы/my settings.json", text);
        BOOST_TEST(contains(belay({"check"}).err, cause));
    }
}

BOOST_AUTO_TEST_CASE(check_names_all_that_is_not_honoured) {
    deploy({{"Stop", "true"}});
    BOOST_TEST(belay({"check", "--strict"}).exit_code == 0);
    deploy_text("\xEF\xBB\xBF"
                R"json({"permissions": {"deny": ["Read(./.env)"], "defaultMode": "plan"},
        "hooks": {"PreCompact": [], "PreToolUse": [{"matcher": "bash", "hooks": [
            {"type": "http", "url": "http://127.0.0.1/"},
            {"type": "command", "command": "true", "timout": 1}]}]}})json");
    const auto checked = belay({"check"});
    BOOST_TEST(checked.exit_code == 0);
    for (const char* named :
         {"Read(./.env)", "defaultMode", "PreCompact", "\"http\"", "as Bash", "timout"})
        BOOST_TEST(contains(checked.out, named));
    BOOST_TEST(belay({"check", "--strict"}).exit_code == 2);

    deploy_text("{\r\n\"hooks\": {,}}");
    BOOST_TEST(contains(belay({"check"}).err, "settings.json:2: not valid JSON"));
    BOOST_TEST(write_note().exit_code == 2);
}

BOOST_AUTO_TEST_CASE(check_names_a_matcher_that_can_never_match) {
    const auto check = [&](std::string_view event, std::string_view matcher) {
        deploy_text(fmt::format(R"({{"hooks": {{"{}": [{{"matcher": "{}", "hooks": []}}]}}}})",
                                event, matcher));
        return belay({"check", "--strict"}).exit_code;
    };
    for (const char* dead : {"BASH", "Bash(git *)", "Read|Wirte", "WebFetch", "^Notebook.*"})
        BOOST_TEST(check("PreToolUse", dead) == 2, dead);
    for (const char* live : {"", "*", "Edit|MultiEdit", "WebFetch|get_pod", "mcp__.*", "^Ba"})
        BOOST_TEST(check("PostToolUse", live) == 0, live);
    BOOST_TEST(check("SessionStart", "compact") == 2);
    BOOST_TEST(check("SessionStart", "startup|compact") == 0);
    BOOST_TEST(check("SessionEnd", "logout") == 2);
    for (const auto& [rule, exit_code] : {std::pair("Bash(git *)", 0), {"bash", 2}, {"Read", 2}}) {
        deploy_text(fmt::format(R"({{"hooks": {{"PreToolUse": [{{"matcher": "Bash", "hooks": [
                                    {{"type": "command", "command": "true", "if": "{}"}}]}}]}}}})",
                                rule));
        BOOST_TEST(belay({"check", "--strict"}).exit_code == exit_code, rule);
    }
    deploy_text(R"({"env": {"TEAM": "a"}})");
    BOOST_TEST(contains(belay({"check"}).out, "only hook scripts get these"));
}

BOOST_AUTO_TEST_SUITE_END()
