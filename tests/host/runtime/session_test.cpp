// Events, their journal, secrets, and resuming.
#include "tests/support/journal_site.hpp"

#include <csignal>
#include <fstream>

using namespace belay;
using namespace belay::test;
namespace fs = std::filesystem;

namespace {

std::vector<json::object> stored_events(const fs::path& journal) {
    return program_result{.out = read_text(journal)}.events();
}

struct session_site : probe_site {
    program_result resume(const fs::path& journal, const std::vector<json::object>& replies) const {
        return belay({"run", "--json", "--resume", journal.stem(), replay_option(replies), "more"});
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(sessions, session_site)

BOOST_AUTO_TEST_CASE(the_journal_holds_the_stored_events_and_only_its_owner_can_read_it) {
    const auto ran = run({calls("look", "{}"), says("done")});
    auto printed = ran.events();
    BOOST_TEST(std::erase_if(printed, [](auto& event) { return !event.contains("seq"); }) > 0);
    BOOST_TEST((stored_events(journal_of(ran)) == printed));

    std::string types;
    for (std::size_t index = 0; index < printed.size(); ++index) {
        BOOST_TEST(printed[index].at("seq") == index);
        types.append(text_field(printed[index], "type")).append(" ");
    }
    BOOST_TEST(types == "session_start prompt assistant tool_decision tool_start tool_result "
                        "assistant result ");
    BOOST_TEST(journal_of(ran).parent_path() == path("state/belay/sessions"));
    BOOST_TEST((fs::status(journal_of(ran)).permissions() ==
                (fs::perms::owner_read | fs::perms::owner_write)));
    BOOST_TEST((fs::status(path("state/belay")).permissions() == fs::perms::owner_all));
}

BOOST_AUTO_TEST_CASE(the_prompt_may_come_on_standard_input) {
    auto options = belay_options({"run", "--json", replay_option({says("done")})});
    options.input = "\uFEFFwhy, привет?\r\n";
    BOOST_TEST(program(options).wait().event("prompt").at("text") == "why, привет?");
}

BOOST_AUTO_TEST_CASE(no_child_sees_a_secret_or_a_key_and_no_event_shows_one) {
    env["TICKET_TOKEN"] = env["COPY"] = "hunter2-hunter2";
    env["OTHER_API_KEY"] = "key-key-key-key";
    write("workspace/leak", "hunter2-hunter2 key-key-key-key");
    deploy({}, "", R"("config": {"token": "${secret:TICKET_TOKEN}"})");
    const auto ran = run({calls("look", R"({"act": "spawn",
                              "text": "env > seen; cat /proc/$PPID/environ >> seen; cat leak"})"),
                          says("it is hunter2-hunter2")},
                         "is it hunter2-hunter2?");
    BOOST_TEST(contains(read("workspace/seen"), "HOME="));
    BOOST_TEST(contains(ran.content(), "[secret:TICKET_TOKEN]"));
    for (const std::string& text : {read("workspace/seen"), ran.out, read_text(journal_of(ran))}) {
        BOOST_TEST(lacks(text, "hunter2"));
        BOOST_TEST(lacks(text, "key-key"));
    }
}

BOOST_AUTO_TEST_CASE(a_resumed_session_goes_on_with_its_state_and_its_numbering) {
    deploy({hook("watch", "UserPromptSubmit")});
    const auto first = run({calls("look", R"({"act": "remember", "text": "a"})"), says("one")});
    const auto second = resume(journal_of(first),
                               {calls("look", R"({"act": "remember", "text": "b"})"), says("two")});
    BOOST_TEST(second.content() == R"({"a":true})");
    BOOST_TEST(has_fields(received_by("watch").at(1), R"({"payload": {"source": "resumed"}})"));
    const auto stored = stored_events(journal_of(first));
    BOOST_TEST(stored.back().at("seq") == stored.size() - 1);
    BOOST_TEST(stored.back().at("session_id") == stored.front().at("session_id"));
}

BOOST_AUTO_TEST_CASE(a_session_has_one_writer_and_a_killed_call_is_never_run_again) {
    deploy({}, R"("permissions": {"write": "allow"})");
    const auto hanging = calls("change", R"({"act": "hang", "text": "a"})");
    program running(belay_options({"run", "--json", replay_option({hanging}), "go"}));
    BOOST_TEST_REQUIRE(eventually([&] { return trace() == "+a "; }));
    const fs::path journal = journal_of({.out = running.out()});
    BOOST_TEST(contains(resume(journal, {says("no")}).err, "another process is writing"));

    ::kill(running.pid(), SIGKILL);
    running.wait();
    std::ofstream(journal, std::ios::app) << R"({"type":"tool_res)";
    const auto resumed = resume(journal, {says("done")});
    BOOST_TEST(resumed.exit_code == 0);
    BOOST_TEST(contains(resumed.content(), "unknown effect"));
    BOOST_TEST(trace() == "+a ");
    BOOST_TEST(read_text(journal.native() + ".torn") == "{\"type\":\"tool_res\n");
    BOOST_TEST(has_fields(stored_events(journal).back(), R"({"outcome": "answer"})"));
}

BOOST_AUTO_TEST_CASE(what_the_journal_cannot_record_does_not_run) {
    deploy({}, R"("permissions": {"write": "allow"})");
    const auto large = calls("change", R"({"text": ")" + std::string(20000, 'x') + "\"}");
    auto options = belay_options({"run", replay_option({large, says("done")}), "go"});
    options.command.insert(options.command.begin(),
                           {"sh", "-c", R"(ulimit -f 8; exec "$@")", "sh"});
    const auto ran = program(options).wait();
    BOOST_TEST(ran.exit_code == 1);
    BOOST_TEST(contains(ran.err, "cannot write the journal"));
    BOOST_TEST(trace() == "");
}

BOOST_AUTO_TEST_CASE(continue_resumes_the_workspaces_last_conversation) {
    const std::string model = replay_option({says("a"), says("b"), says("c")});
    const auto go_on = [&] { return belay({"run", "--json", model, "--continue"}); };
    BOOST_TEST(contains(go_on().err, "no session to continue in"));
    const fs::path older = journal_of(belay({"run", "--json", model, "go"}));
    const fs::path newer = journal_of(belay({"run", "--json", model, "go"}));
    fs::last_write_time(older, fs::last_write_time(newer) - std::chrono::hours(1));
    BOOST_TEST(belay({"run", model, "--workspace", path("home"), "go"}).exit_code == 0);
    BOOST_TEST(call("look", "{}").exit_code == 0);
    BOOST_TEST(journal_of(go_on()) == newer);
    fs::last_write_time(newer, fs::last_write_time(older) - std::chrono::hours(1));
    BOOST_TEST(journal_of(go_on()) == older);
    BOOST_TEST(belay({"chat", model, "-c", "--resume", older}).exit_code == 2);
}

BOOST_AUTO_TEST_CASE(piped_input_is_added_to_the_prompt) {
    auto options = belay_options({"run", "--json", replay_option({says("a")}), "explain"});
    const auto prompt = [&] {
        return field_or<std::string>(program(options).wait().event("prompt"), "text");
    };
    BOOST_TEST(prompt() == "explain");
    options.input = " a log\n";
    BOOST_TEST(prompt() == "explain\n\n<stdin>\n a log\n</stdin>");
    options.command.emplace_back("-");
    BOOST_TEST(prompt() == "explain\n\n<stdin>\n a log\n</stdin>");

    // A pipe that stays open, and never has anything.
    options.command.pop_back();
    options.command.insert(options.command.begin(),
                           {"/bin/sh", "-c", R"(mkfifo idle && exec "$@" <>idle)", "sh"});
    BOOST_TEST(prompt() == "explain");
}

BOOST_AUTO_TEST_SUITE_END()
