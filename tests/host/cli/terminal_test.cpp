// What a person sees, with and without a pseudo-terminal.
#include "support/fs/file.hpp"
#include "tests/support/probe_site.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>

using namespace belay;
using namespace belay::test;

namespace {

class terminal_site : public probe_site {
public:
    terminal_site() { BOOST_TEST_REQUIRE(::unlockpt(master_.get()) == 0); }

    program start(const std::vector<std::string>& arguments) const {
        program_options options = belay_options(arguments);
        options.terminal = ::ptsname(master_.get());
        return program(options);
    }

    const std::string& screen() {
        std::array<char, 4096> block{};
        for (ssize_t count = 0; (count = ::read(master_.get(), block.data(), block.size())) > 0;)
            screen_.append(block.data(), count);
        return screen_;
    }

    bool shows(std::string_view text) {
        return eventually([&] { return contains(screen(), text); });
    }

    void type(std::string_view keys) const {
        BOOST_TEST_REQUIRE(support::write_all(master_.get(), keys).has_value());
    }

private:
    support::descriptor master_{::posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)};
    std::string screen_;
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(terminal, terminal_site)

BOOST_AUTO_TEST_CASE(without_a_terminal_only_the_answer_is_on_standard_output) {
    const auto ran =
        belay({"run", "go",
               replay_option({together({calls("look", R"({"text": "a"})"), calls("wreck", "{}")}),
                              says("The answer.")})});
    BOOST_TEST(ran.out == "The answer.\n");
    BOOST_TEST(contains(ran.err, "✓ look a  [read: allow]\n"));
    BOOST_TEST(contains(ran.err, "⊘ wreck  [destructive: deny] Denied by permissions"));
    BOOST_TEST(lacks(ran.err, "\x1b"));
}

BOOST_AUTO_TEST_CASE(on_a_terminal_the_answer_shows_once_and_in_colour) {
    start({"run", "go", replay_option({calls("look", "{}"), says("The answer.")})}).wait();
    BOOST_TEST_REQUIRE(shows("The answer."));
    BOOST_TEST(screen().find("The answer.") == screen().rfind("The answer."));
    BOOST_TEST(contains(screen(), "\x1b[32m"));
}

BOOST_AUTO_TEST_CASE(no_color_is_honoured) {
    env["NO_COLOR"] = "1";
    start({"run", "go", replay_option({calls("look", "{}"), says("The answer.")})}).wait();
    BOOST_TEST_REQUIRE(shows("✓ look"));
    BOOST_TEST(lacks(screen(), "\x1b[0m"));
}

BOOST_AUTO_TEST_CASE(control_characters_never_arrive_raw) {
    const std::string model =
        replay_option({together({calls("look", R"({"act": "escapes", "text": "\u001b[2J\u009b"})"),
                                 calls("\x1b[2J", "{}")}),
                       says("\x1b[2J\a\u009b")});
    for (const auto& ran : {belay({"run", model, "go"}), belay({"run", "--json", model, "go"}),
                            belay({"call", "look", R"({"act": "escapes"})"})}) {
        BOOST_TEST(contains(ran.out, "[2J"));
        for (const char* control : {"\x1b", "\a", "\u009b"})
            BOOST_TEST(lacks(ran.out + ran.err, control));
    }
}

BOOST_AUTO_TEST_CASE(a_long_call_shows_progress_and_ctrl_c_ends_it) {
    program running = start({"call", "look", R"({"act": "wait_for_stop"})"});
    BOOST_TEST_REQUIRE(shows("running look"));
    type("\x03");
    BOOST_TEST(running.wait().exit_code == 130);
}

BOOST_AUTO_TEST_CASE(yes_approves_a_call) {
    program running = start({"call", "change", R"({"text": "a"})"});
    BOOST_TEST_REQUIRE(shows("[y/N]"));
    BOOST_TEST(contains(screen(), R"("text": "a")"));
    type("y\n");
    BOOST_TEST(running.wait().exit_code == 0);
    BOOST_TEST(trace() == "+a -a ");
}

BOOST_AUTO_TEST_CASE(any_other_answer_denies_and_typing_ahead_is_not_an_answer) {
    type("y\n");
    BOOST_TEST_REQUIRE(shows("y"));
    program running = start({"call", "change", "{}"});
    BOOST_TEST_REQUIRE(shows("[y/N]"));
    type("\n");
    BOOST_TEST(running.wait().exit_code == 3);
    BOOST_TEST(shows("Denied by user"));
    BOOST_TEST(trace() == "");
}

BOOST_AUTO_TEST_CASE(ctrl_c_at_an_approval_is_not_an_answer) {
    program running = start({"call", "change", "{}"});
    BOOST_TEST_REQUIRE(shows("[y/N]"));
    type("\x03");
    BOOST_TEST(running.wait().exit_code == 130);
    BOOST_TEST(shows("Denied by permissions: it needs approval and nobody answered"));
    BOOST_TEST(trace() == "");
}

BOOST_AUTO_TEST_CASE(an_approved_write_fails_if_its_diff_no_longer_holds) {
    env["BELAY_MANIFEST"] = "coding";
    write("workspace/a", "one\n");
    program running = start(
        {"call", "edit_file", R"({"file_path": "a", "old_string": "one", "new_string": "1"})"});
    BOOST_TEST_REQUIRE(shows("Allow this call?"));
    write("workspace/a", "one\nuser\n");
    type("y\n");
    BOOST_TEST(running.wait().exit_code == 1);
    BOOST_TEST(shows("changed since the user was shown the diff"));
    BOOST_TEST(read("workspace/a") == "one\nuser\n");
}

BOOST_AUTO_TEST_CASE(an_approval_shows_the_exact_command_or_the_diff) {
    env["BELAY_MANIFEST"] = "coding";
    env["NO_COLOR"] = "1";
    write("workspace/notes", "keep\nold\n");
    const program running =
        start({"run", "go",
               replay_option(
                   {calls("edit_file",
                          R"({"file_path": "notes", "old_string": "old", "new_string": "new"})"),
                    calls("bash", R"({"command": "touch a # \r\u001b[Kls"})"), says("done")})});
    BOOST_TEST_REQUIRE(shows("[y/N]"));
    BOOST_TEST(contains(screen(), "│ -old\r\n  │ +new"));
    type("y\n");
    BOOST_TEST(shows(R"(touch a # \r\x1b[Kls)"));
    BOOST_TEST(read("workspace/notes") == "keep\nnew\n");
}

BOOST_AUTO_TEST_CASE(a_chat_remembers_an_approved_call_and_survives_ctrl_c) {
    const auto change = [](const char* text) {
        return calls("change", json::serialize(json::object{{"text", text}}));
    };
    program running = start({"chat", replay_option({change("a"), change("a"), says("First."),
                                                    change("b"), says("Third.")})});
    BOOST_TEST_REQUIRE(shows("> "));
    type("one\n");
    BOOST_TEST_REQUIRE(shows("[y/a/N]"));
    type("a\n");
    BOOST_TEST_REQUIRE(shows("First.\r\n> "));
    type("two\n");
    BOOST_TEST_REQUIRE(shows(R"("text": "b")"));
    type("\x03");
    BOOST_TEST_REQUIRE(shows("Cancelled."));
    type("three\n/exit\n");
    BOOST_TEST(running.wait().exit_code == 0);
    BOOST_TEST(shows("Third."));
    BOOST_TEST(trace() == "+a -a +a -a ");
}

BOOST_AUTO_TEST_CASE(a_chat_takes_prose_and_commands_from_a_pipe) {
    deploy({}, R"("output_schema": {"type": "object"})");
    auto options = belay_options({"chat", replay_option({says("Привет."), says("Bye.")})});
    options.input = "/tools\nпривет\\\nмир\r\n/cost\n/nothing\nbye";
    const auto ran = program(options).wait();
    BOOST_TEST(ran.out == "Привет.\nBye.\n");
    for (const char* said : {"wreck", "In all: ", "no command /nothing"})
        BOOST_TEST(contains(ran.err, said));
    BOOST_TEST(contains(read("state/belay/chat_history"), "bye"));
}

BOOST_AUTO_TEST_CASE(a_paste_is_one_prompt) {
    const std::string long_line(3000, 'x');
    program running = start({"chat", "--json", replay_option({says("Seen.")})});
    BOOST_TEST_REQUIRE(shows("\x1b[?2004h"));
    type("Why \x1b[200~this?\r\tстрока\r\n/exit\n" + long_line + "\x1b[201~!\r");
    BOOST_TEST_REQUIRE(shows(R"("type":"result")"));
    BOOST_TEST(contains(screen(), R"("Why this?\n\tстрока\n/exit\n)" + long_line + "!\""));
    BOOST_TEST(contains(screen(), "\x1b[?2004l"));
}

BOOST_AUTO_TEST_CASE(the_reason_typed_after_no_reaches_the_model) {
    program running =
        start({"run", "--json", "go", replay_option({calls("change", "{}"), says("")})});
    BOOST_TEST_REQUIRE(shows("[y/N]"));
    type("No, put it в docs\n");
    BOOST_TEST(shows(R"("Denied by user: not approved when asked. The user says: put it в docs")"));
    BOOST_TEST(trace() == "");
}

BOOST_AUTO_TEST_CASE(allowing_edits_covers_the_workspace_and_nothing_else) {
    use_manifest(
        R"({"version": 1, "plugins": [{"use": "files"}], "permissions": {"write": "ask"}})");
    std::filesystem::create_directory_symlink(path("home"), path("workspace/out"));
    const auto create = [](const char* file) {
        return calls("write_file", fmt::format(R"({{"file_path": "{}", "content": "x"}})", file));
    };
    const json::object edit =
        calls("edit_file", R"({"file_path": "a", "old_string": "x", "new_string": "y"})");
    program running =
        start({"run", "go",
               replay_option({create("a"), edit, create("sub/b"), create(".git/config"),
                              create("out/c"), says("Done.")})});
    BOOST_TEST_REQUIRE(shows("[y/N]"));
    BOOST_TEST(contains(screen(), "edits in the workspace"));
    type("s\n");
    BOOST_TEST_REQUIRE(
        eventually([&] { return screen().find("[y/N]") != screen().rfind("[y/N]"); }));
    type("s\n"); // It is not on offer for this call.
    BOOST_TEST(running.wait().exit_code == 0);
    BOOST_TEST(read("workspace/a") + read("workspace/sub/b") == "yx");
    BOOST_TEST((!exists(path("home/c")) && !exists(path("workspace/.git/config"))));
}

BOOST_AUTO_TEST_SUITE_END()
