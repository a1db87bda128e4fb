// `belay hook` as a process: its failures, its state, and concurrent and nested runs.
#include "hook_site.hpp"

#include <csignal>
#include <list>

using namespace belay;
using namespace belay::test;

namespace {

std::string stuck_loop() {
    return fmt::format(R"({{"use": "{}", "config": {{"event": "PreToolUse", "non_blocking": true,
                           "record": "stuck.jsonl", "rules": [{{"act": "hang"}}]}}}})",
                       fixture_plugin("scripted_hook"));
}

json::object bash_call() {
    return {{"tool_name", "Bash"}, {"tool_input", json::parse(harmless)}};
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(process, hook_site)

BOOST_AUTO_TEST_CASE(bad_input_and_a_bad_manifest_block) {
    for (const char* input : {"", "{", "[]", "{}", R"({"hook_event_name": "PreToolUse"})"}) {
        program_options options = belay_options(arguments);
        options.input = input;
        const auto ran = program(options).wait();
        BOOST_TEST(ran.exit_code == 2, input);
        BOOST_TEST(contains(ran.err, "JSON"));
    }
    BOOST_TEST(before("Bash", R"({"command": 7})").exit_code == 2);
    use_plugins(R"({"use": "shell_gard"})");
    BOOST_TEST(contains(decision("Bash", harmless), "shell_guard"));
    BOOST_TEST(before("Bash", harmless).exit_code == 2);
    use_plugins("");
    env["XDG_STATE_HOME"] = write("a file", "");
    BOOST_TEST(before("Bash", harmless).exit_code == 2);
}

BOOST_AUTO_TEST_CASE(a_plugin_that_fails_or_takes_the_process_down_blocks) {
    for (const char* act : {"fail", "segfault", "abort", "exit"}) {
        BOOST_TEST_CONTEXT(act) {
            const std::string rule = fmt::format(R"({{"act": "{}"}})", act);
            use_plugins(hook("early", "PreToolUse", rule) + "," +
                        hook("late", "PostToolUse", rule));
            const auto blocked = before("Bash", harmless);
            BOOST_TEST(blocked.exit_code == 2);
            BOOST_TEST(contains(blocked.err, "failed"));
            const auto withheld = after("Bash", harmless, R"({"stdout": "unchecked"})");
            BOOST_TEST(withheld.exit_code == 2);
            BOOST_TEST(contains(specific(withheld).at("updatedToolOutput").at("stdout").as_string(),
                                "withheld"));
        }
    }
    use_plugins(hook("lax", "PreToolUse", R"({"act": "fail"})", R"("on_failure": "ignore")"));
    BOOST_TEST(decision("Read", R"({"file_path": "a"})") == "");
}

BOOST_AUTO_TEST_CASE(a_timeout_or_a_signal_blocks_the_call_even_if_the_event_loop_is_stuck) {
    use_plugins(stuck_loop());
    program waiting(options_for("PreToolUse", bash_call()));
    BOOST_TEST_REQUIRE(eventually([&] { return exists(path("stuck.jsonl")); }));
    ::kill(waiting.pid(), SIGTERM);
    const auto signalled = waiting.wait();
    BOOST_TEST(signalled.exit_code == 2);
    BOOST_TEST(contains(signalled.err, "signal"));

    arguments.emplace_back("--timeout=0.2");
    const auto late = before("Bash", harmless);
    BOOST_TEST(late.exit_code == 2);
    BOOST_TEST(contains(late.err, "--timeout"));

    const program_result refused = belay({"hook", "--timeout", "0"});
    BOOST_TEST((refused.exit_code == 2 && contains(refused.err, "--timeout must be above 0")));
}

BOOST_AUTO_TEST_CASE(processes_of_one_session_take_turns_and_leave_one_valid_journal) {
    use_plugins(hook("memory", "PreToolUse", R"({"answer": {"state": {"seen": true}}})"));
    std::list<program> running;
    for (int count = 0; count < 8; ++count)
        running.emplace_back(options_for("PreToolUse", bash_call()));
    for (program& one : running)
        BOOST_TEST(one.wait().exit_code == 0);
    const auto with_no_state = [&] {
        return std::ranges::count_if(received_by("memory"), [](const json::object& received) {
            return received.at("session").at("state").as_object().empty();
        });
    };
    BOOST_TEST(with_no_state() == 1);
    const program_result journal{.out = read("state/belay/sessions/claude-s1.jsonl")};
    BOOST_TEST(journal.events("tool_decision").size() == 8);
    BOOST_TEST(belay({"journal", "verify", "claude-s1"}).exit_code == 0);

    session = "../../../elsewhere";
    before("Bash", harmless);
    before("Bash", harmless);
    BOOST_TEST(with_no_state() == 2);
    const std::filesystem::path folder =
        text_field(object_field(received_by("memory").back(), "session"), "directory");
    BOOST_TEST(folder.parent_path().parent_path() == path("state/belay/sessions"));
}

BOOST_AUTO_TEST_CASE(the_log_has_a_line_for_each_decision) {
    use_plugins(R"({"use": "shell_guard"}, {"use": "log", "config": {"file": "calls.log"}})");
    before("Bash", harmless);
    after("Bash", harmless, "{}");
    before("Bash", R"({"command": "git reset --hard"})");
    const std::string lines = read("calls.log");
    BOOST_TEST(std::ranges::count(lines, '\n') == 2);
    BOOST_TEST(contains(lines, "deny by shell_guard"));
}

BOOST_AUTO_TEST_CASE(a_manifest_may_load_the_settings_that_run_it) {
    write("settings.json", fmt::format(R"({{"hooks": {{"PreToolUse": [{{"hooks": [
        {{"type": "command", "command": "echo >> ../runs; '{}' hook"}}]}}]}}}})",
                                       build_path("bin/belay").native()));
    use_plugins(R"({"use": "shell_guard"},
                   {"use": "command_hooks", "config": {"settings": ["settings.json"]}})");
    BOOST_TEST(decision("Bash", harmless) == "");
    BOOST_TEST(read("runs") == "\n");
    BOOST_TEST(decision("Bash", R"({"command": "git reset --hard"})") == "deny");
}

BOOST_AUTO_TEST_SUITE_END()
