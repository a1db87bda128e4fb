// Resuming a session, and the journal's writer.
#include "journal/writer.hpp"
#include "tests/support/journal_site.hpp"

using namespace belay;
using namespace belay::test;
namespace fs = std::filesystem;

namespace {

std::string notes_of(const program_result& ran) {
    std::string notes;
    for (const json::object& note : ran.events("note"))
        notes.append(text_field(note, "text")).push_back('\n');
    return notes;
}

task<void> sync_and_count(journal::writer& file, int& synced) {
    const result<void> done = co_await file.sync();
    synced += done ? 1 : 0;
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(resuming, journal_site)

// version_1.jsonl was written by the first release. Never regenerate it.
BOOST_AUTO_TEST_CASE(a_version_1_journal_verifies_shows_rechecks_and_resumes) {
    const fs::path file =
        write("old.jsonl", read_text(source_path("tests/host/journal/version_1.jsonl")));
    BOOST_TEST(belay({"journal", "verify", file}).exit_code == 0);
    BOOST_TEST(contains(belay({"journal", "show", file}).out, "allow by user"));
    BOOST_TEST(contains(belay({"journal", "report", file}).out, "approved when asked"));
    // One call was approved by a person and another is waiting. Neither is a change of policy.
    BOOST_TEST(has_fields(printed(belay({"journal", "recheck", "--json", file, "--workspace=."})),
                          R"({"calls": 4, "changes": []})"));

    const auto resumed = resume(file, {calls("look", R"({"act": "remember"})"), says("done")});
    BOOST_TEST(resumed.exit_code == 0);
    BOOST_TEST(resumed.event("approval_voided").at("call_id") == "pending");
    BOOST_TEST(contains(text_field(resumed.events("tool_result").at(0), "content"), "void"));
    BOOST_TEST(resumed.content() == R"({"a":true,"b":true})");
    BOOST_TEST(trace() == "+ - ");
    BOOST_TEST(resumed.event("result").at("usage").at("input_tokens") == 400);
    BOOST_TEST(belay({"journal", "verify", file}).exit_code == 0);
}

BOOST_AUTO_TEST_CASE(it_says_when_the_manifest_or_the_workspace_has_changed) {
    const fs::path file = journal_of(run({says("one")}));
    env["BELAY_MANIFEST"] = write("moved.json", read("manifest.json"));
    BOOST_TEST(notes_of(resume(file, {says("two")})) == "");

    deploy({}, may_write);
    BOOST_TEST(contains(notes_of(resume(file, {says("three")})), "the manifest has changed"));
    BOOST_TEST(notes_of(resume(file, {says("four")})) == "");
    const auto moved = belay({"run", "--resume", file, replay_option({says("five")}), "--workspace",
                              path("home"), "--set", "probe.guard=true"});
    BOOST_TEST(contains(moved.err, "the manifest has changed"));
    BOOST_TEST(contains(moved.err, "the workspace has changed"));
}

BOOST_AUTO_TEST_CASE(what_was_spent_counts_against_the_limit) {
    deploy({}, R"("limits": {"max_tokens": 100})");
    json::object costly = calls("look", "{}");
    costly["usage"] = {{"input_tokens", 100}};
    const fs::path file = journal_of(run({costly}));
    cut_after(file, "tool_start");
    BOOST_TEST(resume(file).exit_code == 4);
}

BOOST_AUTO_TEST_CASE(a_resume_keeps_a_denial_and_drops_a_refused_prompts_context) {
    const fs::path denied = journal_of(run({calls("wreck", "{}"), says("one")}));
    cut_after(denied, "tool_decision");
    BOOST_TEST(resume(denied).content().starts_with("Denied by permissions:"));

    deploy(
        {hook("first", "UserPromptSubmit", R"({"when": "bad", "answer": {"context": "x"}})"),
         hook("last", "UserPromptSubmit", R"({"when": "bad", "answer": {"decision": "refuse"}})")});
    BOOST_TEST(resume(journal_of(run({}, "bad"))).events("context").empty());
}

BOOST_AUTO_TEST_CASE(damage_is_reported_and_a_file_that_is_not_a_journal_is_unchanged) {
    const fs::path file = journal_of(run({says("one")}, "the task"));
    std::string text = read_text(file);
    const fs::path edited = write("edited.jsonl", text.replace(text.find("the task"), 3, "our"));
    BOOST_TEST(contains(notes_of(resume(edited)), "line 2 was edited"));

    for (const char* other : {"my notes", "{\"type\":\"session_start\"}\r{}\r", "{\"a\": 1}\nmore",
                              R"({"type":"session_start","format":2})"}) {
        BOOST_TEST(resume(write("other.jsonl", other)).exit_code == 2);
        BOOST_TEST(read("other.jsonl") == other);
    }
}

BOOST_AUTO_TEST_CASE(a_journal_opens_at_its_end_past_a_torn_line) {
    const std::string whole = fmt::format("{{\"seq\":0}}\n{{\"seq\":1,\"x\":\"{:x<9000}\"}}\n", "");
    const fs::path file = write("long.jsonl", whole + R"({"seq":2,"x)");
    json::object last;
    const auto opened = journal::writer::open_at_end(file, last);
    BOOST_TEST(last.at("seq") == 1);
    BOOST_TEST(read_text(file) == whole);
    BOOST_TEST(journal::is_being_written(file));
    BOOST_TEST(!journal::writer::lock(file).has_value());
}

BOOST_AUTO_TEST_CASE(all_syncs_finish_when_there_are_more_than_the_concurrency_limit) {
    std::vector<journal::writer> files;
    for (int index = 0; index < 50; ++index) {
        files.push_back(std::move(*journal::writer::create(path(std::to_string(index)))));
        BOOST_TEST(files.back().append("{}").has_value());
    }
    int synced = 0;
    async::run_loop([&]() -> task<void> {
        const executor loop = co_await asio::this_coro::executor;
        async::task_group all(loop);
        for (std::size_t index = 0; index < 2 * files.size(); ++index)
            all.spawn(sync_and_count(files[index / 2], synced));
        co_await all.join();
    });
    BOOST_TEST(synced == 100);
}

BOOST_AUTO_TEST_CASE(a_session_resumes_in_its_own_workspace) {
    const std::string id = journal_of(run({says("one")})).stem();
    const auto resume_from_home = [&](const std::vector<std::string>& more) {
        program_options options =
            belay_options({"run", "--json", "--resume", id, replay_option({says("two")})});
        options.command.insert(options.command.end(), more.begin(), more.end());
        options.directory = path("home");
        return program(options).wait();
    };
    BOOST_TEST(text_field(resume_from_home({}).event("session_start"), "workspace") ==
               path("workspace").native());
    fs::rename(path("workspace"), path("moved"));
    BOOST_TEST(contains(resume_from_home({}).err, "is gone; name another with --workspace"));
    resume_from_home({"--workspace", path("moved")});
    BOOST_TEST(text_field(resume_from_home({}).event("session_start"), "workspace") ==
               path("moved").native());
}

BOOST_AUTO_TEST_SUITE_END()
