// Kills and failing disks.
#include "journal/verify.hpp"
#include "tests/support/journal_site.hpp"
#include "tests/support/occurrences.hpp"

#include <csignal>
#include <random>
#include <thread>

using namespace belay;
using namespace belay::test;
namespace fs = std::filesystem;

namespace {

using faults = std::map<std::string, std::string>;

/// The call's id is also its text in the trace, and its key in the probe's state.
json::object remembers(std::string_view tool, std::string_view id) {
    json::object reply = calls(tool, fmt::format(R"({{"act": "remember", "text": "{}"}})", id));
    reply.at("tool_calls").at(0).as_object()["id"] = id;
    return reply;
}

/// A run with five effects, some reads, state, and context from two hooks.
class crash_site : public journal_site {
public:
    crash_site() {
        std::string rules;
        for (const char* id : {"e1", "e3", "e5"})
            rules +=
                fmt::format(R"({}{{"when": "\"call_id\":\"{}\"", "answer": {{"context": "after {}",
                                 "state": {{"told": "{}"}}}}}})",
                            rules.empty() ? "" : ",", id, id, id);
        deploy({R"({"use": "environment"})", hook("advice", "PostToolUse", rules)}, may_write);
        std::vector replies{
            remembers("change", "e1"),
            together({remembers("look", "r1"), remembers("look", "r2"), remembers("change", "e2")}),
            together({remembers("change", "e3"), remembers("change", "e4")}),
            remembers("change", "e5")};
        replies.resize(8, says("done")); // One for each resume that may follow an answer.
        for (json::object& reply : replies)
            reply["usage"] = {{"input_tokens", 10}, {"output_tokens", 1}};
        model_ = replay_option(replies);
    }

    void reset() {
        fs::remove_all(path("state/belay"));
        fs::remove(path("workspace/trace"));
        shown_.clear();
    }

    /// Runs the task, or resumes it if it has left a journal.
    program_options next_run(const faults& chosen) const {
        program_options options = belay_options({"run", "--json", model_, "go"});
        if (const fs::path file = stored_file(); !file.empty())
            options.command.insert(options.command.end(), {"--resume", file.stem()});
        options.env.insert(chosen.begin(), chosen.end());
        // LD_PRELOAD splits a path at its spaces.
        options.env["LD_LIBRARY_PATH"] = build_path("tests/lib");
        options.env["LD_PRELOAD"] = "libfaulty_disk.so";
        options.env["ASAN_OPTIONS"] = "verify_asan_link_order=0";
        return options;
    }

    program_result run_with(const faults& chosen) const { return program(next_run(chosen)).wait(); }

    /// Notes what a killed run has shown or stored. False if it was not killed.
    bool was_killed(const program_result& ran) {
        for (const json::object& event :
             program_result{.out = ran.out.substr(0, ran.out.rfind('\n') + 1)}.events())
            if (event.contains("seq"))
                shown_.push_back(event);
        if (const fs::path file = stored_file(); !file.empty())
            for (const json::object& event : journal::examine(read_text(file)).events)
                shown_.push_back(event);
        return ran.exit_code == -SIGKILL;
    }

    void finish_and_check() const {
        const program_result last = run_with({});
        BOOST_TEST_REQUIRE(last.exit_code == 0, last.err + last.out);
        const program_result stored{.out = read_text(stored_file())};
        const journal::contents found = journal::examine(stored.out);
        BOOST_TEST_REQUIRE(found.damage.empty(), stored.out);
        for (const json::object& event : shown_)
            BOOST_TEST(found.events.at(event.at("seq").as_int64()) == event);
        BOOST_TEST(last.event("result").at("usage").at("input_tokens") ==
                   10 * stored.events("assistant").size());

        std::string contexts;
        for (const json::object& event : stored.events("context"))
            contexts += text_field(event, "text");
        BOOST_TEST(occurrences(contexts, "Working directory") >= 1U);
        BOOST_TEST(stored.events("tool_result").size() == 7U);
        json::object state;
        for (const json::object& result : stored.events("tool_result"))
            check_call(result, contexts, state);
    }

    fs::path stored_file() const {
        std::error_code none_yet;
        for (const auto& entry : fs::directory_iterator(path("state/belay/sessions"), none_yet))
            if (entry.path().extension() == ".jsonl")
                return entry.path();
        return {};
    }

private:
    /// `state` is what the earlier calls that have ended gave the probe to remember.
    void check_call(const json::object& result, std::string_view contexts,
                    json::object& state) const {
        const std::string id(text_field(result, "call_id"));
        const std::string_view content = text_field(result, "content");
        const std::size_t runs = occurrences(trace(), '+' + id);
        if (content.starts_with("Not run")) {
            BOOST_TEST(runs == 0U);
        } else if (result.at("is_error").as_bool()) {
            BOOST_TEST(contains(content, "unknown effect"));
            BOOST_TEST(runs <= 1U);
        } else {
            BOOST_TEST(runs == 1U);
            BOOST_TEST(has_fields(json::parse(content).as_object(), json::serialize(state)));
            if (id.starts_with('e'))
                state[id] = true;
            if (id == "e1" || id == "e3" || id == "e5")
                BOOST_TEST(occurrences(contexts, "after " + id) == 1U);
        }
    }

    std::string model_;
    std::vector<json::object> shown_;
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(crashes, crash_site)

// The run writes to its journal, its output and the trace of its effects.
BOOST_AUTO_TEST_CASE(after_200_kills_no_event_is_lost_and_no_effect_repeated) {
    std::mt19937 random(8);
    const auto kill_within = [&](unsigned writes) {
        const std::array percents{0UL, 1 + random() % 99, 100UL};
        return faults{{"KILL_AT_WRITE", std::to_string(1 + random() % writes)},
                      {"PERCENT_WRITTEN", std::to_string(percents[random() % 3])}};
    };
    constexpr unsigned past_the_last_write = 150;
    BOOST_TEST(run_with({{"KILL_AT_WRITE", std::to_string(past_the_last_write)}}).exit_code == 0);
    int kills = 0;
    int kills_in_recovery = 0;
    for (int round = 0; round < 400 && kills < 200; ++round) {
        BOOST_TEST_CONTEXT("round " << round) {
            reset();
            if (!was_killed(run_with(kill_within(past_the_last_write))))
                continue;
            ++kills;
            if (round % 4 == 0 && was_killed(run_with(kill_within(12))))
                ++kills_in_recovery;
            finish_and_check();
        }
    }
    BOOST_TEST(kills == 200);
    BOOST_TEST_MESSAGE(kills << " kills, and " << kills_in_recovery << " more while resuming");
}

BOOST_AUTO_TEST_CASE(after_kills_at_timed_intervals_no_event_is_lost_and_no_effect_repeated) {
    using namespace std::chrono;
    const auto start = steady_clock::now();
    BOOST_TEST_REQUIRE(run_with({}).exit_code == 0);
    const auto whole_run = steady_clock::now() - start;
    for (int step = 1; step <= 20; ++step) {
        reset();
        program running(next_run({}));
        std::this_thread::sleep_for(whole_run * step / 20);
        ::kill(running.pid(), SIGKILL);
        was_killed(running.wait());
        finish_and_check();
    }
}

BOOST_AUTO_TEST_CASE(a_kill_in_the_very_first_line_leaves_a_session_that_resumes) {
    for (const char* percent : {"0", "2", "50", "100"}) {
        reset();
        BOOST_TEST(was_killed(run_with({{"KILL_AT_WRITE", "1"}, {"PERCENT_WRITTEN", percent}})));
        BOOST_TEST(contains(belay({"journal", "list"}).out, "interrupted"));
        finish_and_check();
        BOOST_TEST(contains(read_text(stored_file()), "has no stored prompt"));
    }
}

BOOST_AUTO_TEST_CASE(the_journal_is_synced_before_a_write_call_but_not_before_a_read) {
    run_with({{"SYNC_TRACE", path("workspace/trace")}});
    // The file's entry is in sessions/, whose own is in belay/, whose own is in state/.
    BOOST_TEST(trace().starts_with("data folder folder folder +e1 -e1 +r"), trace());
    BOOST_TEST(trace().ends_with("data +e2 -e2 data +e3 -e3 data +e4 -e4 data +e5 -e5 data "),
               trace());
    BOOST_TEST(occurrences(trace(), "data") == 6U);
}

BOOST_AUTO_TEST_CASE(a_failed_sync_stops_the_run_before_the_effect) {
    const program_result ran = run_with({{"SYNC_FAILS", "1"}});
    BOOST_TEST(ran.exit_code == 1);
    BOOST_TEST(contains(text_field(ran.event("result"), "error"), "cannot sync the journal"));
    BOOST_TEST(contains(text_field(ran.events("tool_result").at(0), "content"), "Not run"));
    BOOST_TEST(trace() == "");
}

BOOST_AUTO_TEST_CASE(a_full_disk_stops_the_run_before_its_next_effect) {
    for (int line = 1; line <= 30; ++line) {
        reset();
        const program_result ran = run_with({{"FULL_AT_LINE", std::to_string(line)}});
        BOOST_TEST(ran.exit_code == 1);
        BOOST_TEST(contains(ran.err, "No space left on device"));
        const std::string text = read_text(stored_file());
        const program_result stored{.out = text.substr(0, text.rfind('\n') + 1)};
        BOOST_TEST(occurrences(trace(), "+") <= stored.events("tool_start").size());
        finish_and_check();
    }
}

BOOST_AUTO_TEST_SUITE_END()
