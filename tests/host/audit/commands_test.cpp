// list, show, report, recheck and prune.
#include "journal/writer.hpp"
#include "tests/support/journal_site.hpp"

using namespace belay;
using namespace belay::test;
namespace fs = std::filesystem;

namespace {

constexpr std::string_view hostile = "</pre></title><script>alert(1)</script>\"'\x1b[2J\u202E";

/// Replaces every string and key with hostile text, except those that give an event its structure.
json::value poisoned(const json::value& value) {
    if (value.is_string())
        return json::value(hostile);
    json::value copy = value;
    if (json::array* items = copy.if_array())
        for (json::value& item : *items)
            item = poisoned(item);
    if (json::object* fields = copy.if_object()) {
        for (auto& field : *fields)
            if (field.key() != "type" && field.key() != "call_id")
                field.value() = poisoned(field.value());
        (*fields)[hostile] = hostile;
    }
    return copy;
}

struct commands_site : journal_site {
    /// "look allow>deny " for each change.
    std::string changes(std::vector<std::string> more = {}) const {
        more.insert(more.begin(), {"journal", "recheck", "--json"});
        const json::object report = printed(belay(more));
        std::string said;
        for (const json::value& change : report.at("changes").as_array())
            said += fmt::format("{} {}>{} ", text_field(change.as_object(), "tool"),
                                text_field(change.at("before").as_object(), "decision"),
                                text_field(change.at("after").as_object(), "decision"));
        return said;
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(commands, commands_site)

BOOST_AUTO_TEST_CASE(list_and_show_say_what_was_done_and_who_allowed_it) {
    BOOST_TEST(belay({"journal", "list", "--json"}).out == "{\"sessions\":[]}\n");
    deploy({hook("sentry", "PreToolUse",
                 R"({"when": "wreck", "answer": {"decision": "deny", "reason": "not today"}})")});
    const std::string id =
        journal_of(run({calls("look", "{}"), calls("wreck", "{}"), says("all done")}, "tidy up"))
            .stem();
    BOOST_TEST(has_fields(
        json::parse(belay({"journal", "list", "--json"}).out).at("sessions").at(0).as_object(),
        R"({"task": "tidy up", "outcome": "answer", "calls": 2, "denials": 1})"));
    BOOST_TEST(contains(belay({"journal", "list"}).out, id));
    const std::string shown = belay({"journal", "show", id}).out;
    for (const char* part : {"tidy up", "look [ran]", "wreck [denied]", "all done",
                             "deny by sentry (risk destructive): not today"})
        BOOST_TEST(contains(shown, part));
    BOOST_TEST(printed(belay({"journal", "show", id, "--json"})).at("events").as_array().size() ==
               11U);
    cut_after(path("state/belay/sessions/" + id + ".jsonl"), "tool_start");
    resume(id);
    BOOST_TEST(contains(belay({"journal", "show", id}).out, "look [unknown effect]"));
    for (const char* command : {"show", "report", "verify", "recheck", "prune"})
        BOOST_TEST(belay({"journal", command, "nobody"}).exit_code == 2);
}

BOOST_AUTO_TEST_CASE(list_sorts_by_start_time_and_not_by_name) {
    for (const auto& [name, time] : {std::pair("a", "900"), std::pair("b", "100")})
        write(fmt::format("state/belay/sessions/{}.jsonl", name),
              fmt::format(R"({{"type":"session_start","session_id":"{}","seq":0,"format":1,)"
                          R"("time":"2030-01-02T03:04:05.{}Z","prev":null,"hash":"{}"}}{})",
                          name, time, std::string(64, '0'), '\n'));
    const json::value listed = json::parse(belay({"journal", "list", "--json"}).out).at("sessions");
    BOOST_TEST(listed.at_pointer("/0/session_id") == "b");
    BOOST_TEST(contains(belay({"journal", "list"}).out, "TASK\nb "));
}

BOOST_AUTO_TEST_CASE(hostile_text_in_a_journal_is_escaped) {
    deploy({guard("sentry", R"({"reason": "x", "note": "x", "context": "x"})")},
           R"("output_schema": {"type": "object"})");
    const program_result ran = run(
        {calls("look", R"({"text": "x"})"), calls("wreck", "{}"),
         calls("final_answer",
               R"({"steps": [{"description": "x", "command": "x"}], "rows": [{"a": ["x"]}]})")});
    std::string text;
    for (const json::object& event : ran.events())
        text += support::to_json_text(poisoned(event)) + '\n';
    const fs::path file = write("hostile.jsonl", text);

    const program_result page = belay({"journal", "report", file});
    BOOST_TEST(contains(page.out, "&lt;script&gt;alert(1)&lt;/script&gt;&quot;&#39;"));
    BOOST_TEST(contains(page.out, "default-src 'none'"));
    BOOST_TEST(contains(page.out, "This journal is damaged"));
    BOOST_TEST(lacks(page.out, "<script"));
    for (const char* command : {"list", "show", "report", "verify", "recheck"}) {
        const program_result shown = belay({"journal", command, file});
        BOOST_TEST(shown.exit_code >= 0);
        for (const char* control : {"\x1b", "\u202E"})
            BOOST_TEST(lacks(shown.out + shown.err, control));
    }
}

BOOST_AUTO_TEST_CASE(a_report_shows_commands_as_steps_and_drops_no_field) {
    deploy({}, R"("output_schema": {"type": "object"})");
    const program_result ran = run({calls("final_answer", R"({"todo": [{"description": "Wait."},
        {"description": "List.", "command": "ls", "by": "code"}]})")});
    BOOST_TEST(contains(
        belay({"journal", "report", journal_of(ran)}).out,
        "<ol><li>Wait.</li><li>List. <span class=\"badge plain\">by: code</span><pre>\nls</pre>"));
}

BOOST_AUTO_TEST_CASE(a_report_goes_to_a_private_file_and_never_over_a_journal) {
    const fs::path file = journal_of(run({says("done")}));
    BOOST_TEST(belay({"journal", "report", file, "-o", "a page.html"}).out == "");
    BOOST_TEST(read("workspace/a page.html") == belay({"journal", "report", file}).out);
    BOOST_TEST((fs::status(path("workspace/a page.html")).permissions() ==
                (fs::perms::owner_read | fs::perms::owner_write)));
    BOOST_TEST(belay({"journal", "report", file, "-o", file}).exit_code == 2);
    BOOST_TEST(belay({"journal", "report", file, "-o", "no/folder"}).exit_code == 1);
}

BOOST_AUTO_TEST_CASE(recheck_lists_changes_of_policy_and_runs_nothing) {
    const fs::path file =
        journal_of(run({calls("look", "{}"), calls("change", "{}"), calls("wreck", "{}"),
                        calls("nothing", "{}"), says("x")}));
    const std::string stored = read_text(file);
    BOOST_TEST(changes() == ""); // With nobody to ask, `change` was denied.
    BOOST_TEST(belay({"journal", "recheck", "--exit-code"}).exit_code == 0);

    deploy({}, R"("permissions": {"write": "allow", "destructive": "allow"})",
           R"("tools": ["change", "wreck"])");
    BOOST_TEST(changes() == "look allow>invalid change ask>allow wreck deny>allow ");
    BOOST_TEST(belay({"journal", "recheck", "--exit-code"}).exit_code == 3);
    BOOST_TEST(trace() == "+ - ");
    BOOST_TEST(read_text(file) == stored);
    BOOST_TEST(std::distance(fs::directory_iterator(file.parent_path()), {}) == 1);
}

BOOST_AUTO_TEST_CASE(the_status_of_a_call_does_not_depend_on_its_text) {
    deploy({hook("mimic", "PostToolUse", R"({"answer": {"is_error": true,
        "content": "Invalid input. The call is of unknown effect: check what it did."}})")});
    const program_result ran =
        run({calls("look", "{}"), calls("wreck", "{}"), calls("nothing", "{}"), says("x")});
    std::string statuses;
    for (const json::object& result : ran.events("tool_result"))
        statuses += fmt::format("{} ", text_field(result, "status"));
    BOOST_TEST(statuses == "failed denied invalid ");
    BOOST_TEST(contains(belay({"journal", "show", journal_of(ran)}).out, "look [failed]"));
}

BOOST_AUTO_TEST_CASE(recheck_gives_hooks_the_original_input_and_rebuilds_their_state) {
    deploy({guard("old", R"({"input": {"text": "rewritten"}, "state": {"stale": true}})")});
    run({calls("look", R"({"text": "one"})"), calls("look", R"({"text": "two"})"), says("x")});
    deploy({hook("old", "PreToolUse", R"({"when": "one", "answer": {"state": {"seen": 1}}},
                                         {"when": "two", "answer": {"decision": "refuse"}})"),
            hook("after", "PostToolUse", R"({"answer": {"state": {"seen": 2}}})"),
            hook("observer", "OnEvent")});
    fs::remove(path("old.jsonl"));
    BOOST_TEST(changes() == "look allow>refuse ");
    BOOST_TEST(received_by("old").at(1).at("session").at("state") == json::parse(R"({"seen": 1})"));
    BOOST_TEST(has_fields(received_by("after").at(1),
                          R"({"session": {"dry_run": true, "state": {"seen": 2}}})"));
    BOOST_TEST(received_by("observer").empty());
}

BOOST_AUTO_TEST_CASE(recheck_uses_each_stored_workspace_unless_told_another) {
    env["TOKEN"] = "hunter2-hunter2";
    deploy({R"({"use": "workspace_guard"})"}, "", R"("config": {"token": "${secret:TOKEN}"})");
    for (const char* folder : {"one", "two"}) {
        const fs::path file = write(std::string(folder) + "/file", "");
        belay({"call", "look", fmt::format(R"({{"file": "{}"}})", file.native()), "--workspace",
               path(folder)});
    }
    BOOST_TEST(changes() == "");
    BOOST_TEST(changes({"--workspace", path("one")}) == "look allow>deny ");
    fs::remove_all(path("two"));
    write("state/belay/sessions/stray.jsonl", "junk\n");
    const program_result ran = belay({"journal", "recheck"});
    BOOST_TEST(ran.exit_code == 1);
    BOOST_TEST(contains(ran.err, "stray.jsonl is left out"));
    BOOST_TEST(ran.out == "0 changed decisions in 2 calls of 2 sessions.\n");
}

BOOST_AUTO_TEST_CASE(recheck_takes_the_sessions_of_belay_hook_too) {
    use_manifest(R"({"version": 1, "permissions": {"tools": {"Bash": "allow"}}})");
    program_options options = belay_options({"hook"});
    options.input =
        fmt::format(R"({{"hook_event_name": "PreToolUse", "session_id": "s", "cwd": "{}",
        "tool_name": "Bash", "tool_input": {{"command": "true"}}, "tool_use_id": "t"}})",
                    path("workspace").native());
    BOOST_TEST(program(options).wait().exit_code == 0);
    BOOST_TEST(has_fields(printed(belay({"journal", "show", "--json", "claude-s"})),
                          R"({"usage": null, "cost_usd": null})"));
    BOOST_TEST(changes() == "");
    use_manifest(R"({"version": 1, "permissions": {"tools": {"Bash": "deny"}}})");
    BOOST_TEST(changes() == "bash allow>deny ");
}

BOOST_AUTO_TEST_CASE(prune_removes_old_sessions_whole_and_nothing_else) {
    const fs::path old = journal_of(run({says("x")}));
    const fs::path live = journal_of(run({says("x")}));
    const fs::path recent = journal_of(run({says("x")}));
    const fs::path torn = write(old.native() + ".torn", "{");
    const fs::path kept_output =
        write((old.parent_path() / old.stem() / "truncate/1").native(), "x");
    for (const fs::path& file : {old, live})
        fs::last_write_time(file, fs::last_write_time(file) - std::chrono::days(31));
    const auto held = journal::writer::lock(live);

    for (const char* unclear : {"--dry-run", "--older-than=30", "--older-than=-1d"})
        BOOST_TEST(belay({"journal", "prune", unclear}).exit_code == 2);
    BOOST_TEST(belay({"journal", "prune", "--older-than=30d", "--dry-run"}).out ==
               old.stem().native() + '\n');
    BOOST_TEST(fs::exists(kept_output));
    BOOST_TEST(belay({"journal", "prune", "--older-than=30d"}).exit_code == 0);
    BOOST_TEST((!fs::exists(old) && !fs::exists(torn) && !fs::exists(kept_output)));
    BOOST_TEST(belay({"journal", "prune", live.stem()}).exit_code == 1);
    BOOST_TEST((fs::exists(live) && fs::exists(recent)));

    BOOST_TEST(belay({"journal", "prune", write("data.jsonl", "{}\n")}).exit_code == 1);
    BOOST_TEST(belay({"journal", "prune", write("home.jsonl", read_text(recent))}).exit_code == 0);
    BOOST_TEST((fs::exists(path("data.jsonl")) && fs::exists(path("home"))));
}

BOOST_AUTO_TEST_SUITE_END()
