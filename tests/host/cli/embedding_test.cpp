// `chat --json` with an application at the other end of its pipes.
#include "tests/support/plugin_site.hpp"

namespace belay::test {
namespace {

struct embedding_site : plugin_site {
    embedding_site() { use_plugins(R"({"use": "files"})"); }

    program_result chat(std::string input, const std::vector<json::object>& replies) const {
        program_options options = belay_options({"chat", "--json", replay_option(replies)});
        options.input = std::move(input);
        return program(options).wait();
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(embedding, embedding_site)

BOOST_AUTO_TEST_CASE(the_example_approves_one_write_and_denies_another) {
    env["PATH"] += ':' + build_path("bin").native();
    program_options options = belay_options(
        {"go", replay_option({calls("write_file", R"({"file_path": "a.md", "content": "yes"})"),
                              write_a, says("done")})});
    options.command.front() = source_path("sdk/examples/embed/agent.py");
    options.command.insert(options.command.begin(), {"/usr/bin/env", "python3"});
    const program_result ran = program(options).wait();
    BOOST_TEST(ran.out == "done\n", ran.err);
    BOOST_TEST(ran.exit_code == 0);
    BOOST_TEST(read("workspace/a.md") == "yes");
    BOOST_TEST(!exists(path("workspace/a")));
}

BOOST_AUTO_TEST_CASE(an_application_gets_the_diff_of_a_write_that_needs_approval) {
    write("workspace/a", "old line\n");
    const program_result ran =
        chat(R"({"type": "prompt", "text": "write"})", {write_a, says("done")});
    const json::object shown = ran.event("approval_preview");
    BOOST_TEST(shown.at("call_id") == ran.event("approval_request").at("call_id"));
    BOOST_TEST(contains(text_field(shown, "preview"), "-old line"));
}

BOOST_AUTO_TEST_CASE(a_cancel_ends_the_prompts_before_it_and_no_later_one) {
    const program_result ran = chat(R"({"type": "prompt", "text": "one"}
        {"type": "cancel"}
        {"type": "prompt", "text": "/exit\\"})",
                                    {says("done")});
    const std::vector<json::object> results = ran.events("result");
    BOOST_REQUIRE(results.size() == 2U);
    BOOST_TEST(has_fields(results[0], R"({"outcome": "cancelled"})"));
    BOOST_TEST(has_fields(results[1], R"({"outcome": "answer"})"));
    BOOST_TEST(has_fields(ran.event("prompt"), R"({"text": "/exit\\"})"));
}

BOOST_AUTO_TEST_CASE(a_bad_message_is_reported_and_approves_nothing) {
    const program_result ran = chat(R"({"type": "prompt"
        {"type": "promt", "text": "a"}
        {"type": "prompt", "text": 1}
        {"type": "approval", "call_id": "call_1", "approve": "yes"}
        {"type": "approval", "call_id": "call_1", "approve": true}
        {"type": "prompt", "text": "write"})",
                                    {write_a, says("done")});
    BOOST_TEST(ran.events("input_error").size() == 5U);
    BOOST_TEST(contains(ran.content(), "nobody answered"));
    BOOST_TEST(!exists(path("workspace/a")));
}

BOOST_AUTO_TEST_CASE(a_line_that_is_not_json_is_treated_as_typed_input) {
    const program_result ran = chat("one\\\ntwo\r\n/exit\nthree\n", {says("done")});
    BOOST_TEST(ran.events("prompt").size() == 1U);
    BOOST_TEST(has_fields(ran.event("prompt"), R"({"text": "one\ntwo"})"));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
