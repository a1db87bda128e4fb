#include "store/files/alert_records.hpp"
#include "tests/host/frontends/served_site.hpp"

#include <csignal>

namespace belay::test {
namespace {

using namespace std::chrono_literals;

constexpr store::files::day first_day(std::chrono::days(100));

struct stored_site : served_site {
    /// Makes this text today's alert records.
    void store_records(std::string_view text) {
        const auto today = std::chrono::floor<std::chrono::days>(store::files::wall_time());
        write(store::files::alerts_file("state/belay", today).native(), text);
    }

    static std::string frozen(std::string_view name) {
        return read_text(source_path(fmt::format("tests/host/store/version_1/{}", name)));
    }
};

struct records {
    void add(std::string_view type, std::string_view id, json::object fields = {}) {
        fields["type"] = type;
        fields["session_id"] = id;
        state.apply(fields, first_day);
    }

    store::files::alert_state state;
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(file_store, stored_site)

BOOST_AUTO_TEST_CASE(the_alerts_and_sessions_of_release_0_1_open_whole) {
    std::filesystem::create_directories(path("state/belay"));
    std::filesystem::copy(source_path("tests/host/store/version_1/sessions_0.1"),
                          path("state/belay/sessions"));
    store_records(frozen("alerts_0.1.jsonl"));
    serve({says("resumed")});
    const api_response again =
        send({alert("done"), alert("stopped"), alert("open"), alert("lost")});
    BOOST_TEST(describe_receipts(again) == "200 repeat repeat repeat started");
    for (std::size_t index = 0; const char* text : {"the cause of done", "resumed", "resumed"}) {
        const std::string route = route_of(again, index++);
        BOOST_TEST(eventually([&] { return contains(get(route).body, text); }));
        BOOST_TEST(journal_of(route).starts_with(
            frozen(fmt::format("sessions_0.1/{}.jsonl", get(route).id()))));
    }
    BOOST_TEST(metric("alert_cost_today_usd") == 1.5);
    BOOST_TEST(belay({"journal", "verify"}).exit_code == 0);
}

BOOST_AUTO_TEST_CASE(the_queue_of_release_0_2_goes_on_past_a_damaged_line) {
    store_records(std::string(40, '\0') + "\n" + frozen("alerts_0.2.jsonl") + R"({"type":"sta)");
    const auto loaded = store::files::load_alerts(path("state/belay"));
    BOOST_TEST(loaded->state.find("20270101-000000-00000002")->shared_with ==
               "20270101-000000-00000001");
    serve({says("done")});
    const std::string first = "/v1/sessions/20270101-000000-0000000";
    await_state(first + "4", "idle");
    BOOST_TEST(contains(journal_of(first + "4"), R"("text":"Find the cause of waiting.")"));
    BOOST_TEST(contains(journal_of(first + "4"), R"("prompted_by":"alertmanager")"));
    await_state(first + "2", "idle"); // No plugin here gives its leader the group.
    BOOST_TEST(contains(journal_of(first + "2"), R"("text":"Find the cause of follower.")"));
    BOOST_TEST(metric("alert_cost_today_usd") == 0.5);
    BOOST_TEST(describe_receipts(send({alert("follower"), alert("answered"), alert("new")})) ==
               "200 repeat repeat started");
    BOOST_TEST(contains(stop(SIGTERM).err, ".jsonl:1: skipped 1 damaged record"));
}

BOOST_AUTO_TEST_CASE(a_second_server_says_what_it_cannot_do_and_takes_over_the_queue) {
    const std::vector replies{calls("change", "{}")};
    serve(replies);
    const std::string route = route_of(send({alert("a")}));
    await_state(route, "awaiting_approval");

    served_site second;
    second.env = env;
    second.serve(replies, {"--workspace=" + path("workspace").native()});
    for (const std::string action : {"/cancel", "/approvals/any"}) {
        const api_response refused = second.post(route + action, R"({"decision": "allow"})");
        BOOST_TEST(refused.status == 409);
        BOOST_TEST(contains(refused.body, "--store"));
    }
    BOOST_TEST(contains(second.send({alert("b")}).body, "another server has the alert queue"));
    stop(SIGKILL);
    second.await_state(route, "awaiting_approval");
}

BOOST_AUTO_TEST_CASE(a_server_with_another_manifest_takes_the_queue_only_once_it_is_empty) {
    serve({calls("change", "{}")});
    const std::string route = route_of(send({alert("a")}));
    await_state(route, "awaiting_approval");
    stop(SIGKILL);

    served_site other;
    other.env["XDG_STATE_HOME"] = env["XDG_STATE_HOME"];
    other.serve({says("other"), says("other")});
    const api_response refused = other.send({alert("b")});
    BOOST_TEST(refused.status == 503);
    BOOST_TEST(
        contains(refused.body, "1 unfinished alert for the manifest " + env["BELAY_MANIFEST"]));

    serve({says("own"), says("own")});
    BOOST_TEST(has_fields(await_state(route, "idle"), R"({"result": {"text": "own"}})"));
    stop(SIGTERM);
    BOOST_TEST(has_fields(other.await_state(route_of(other.send({alert("b")})), "idle"),
                          R"({"result": {"text": "other"}})"));
}

BOOST_AUTO_TEST_CASE(pages_follow_what_other_processes_do_to_the_folder) {
    serve({says("done")});
    const auto listed = [&] {
        std::vector<std::string> routes;
        const json::object page = get("/v1/sessions").fields();
        for (const json::value& session : page.at("sessions").as_array())
            routes.push_back(fmt::format("/v1/sessions/{}", text_field(session.as_object(), "id")));
        return routes;
    };
    BOOST_TEST(listed().empty()); // There may be no folder yet.
    const std::string first = start_session();
    const std::string id(text_field(await_state(first, "idle"), "id"));
    BOOST_TEST(listed() == std::vector{first});

    const std::string journal = journal_of(first);
    BOOST_TEST(run({says("from the terminal")}).exit_code == 0);
    write("state/belay/sessions/9.jsonl", "");
    BOOST_TEST(listed() == std::vector{first});
    write("state/belay/sessions/9.jsonl", journal);
    BOOST_TEST(listed() == (std::vector<std::string>{"/v1/sessions/9", first}));

    std::filesystem::rename(path("state/belay/sessions"), path("old"));
    write("state/belay/sessions/8.jsonl", journal);
    BOOST_TEST(listed() == std::vector<std::string>{"/v1/sessions/8"});

    // More changes than inotify queues, and then one that matters.
    const int queued = std::stoi(read_text("/proc/sys/fs/inotify/max_queued_events"));
    const std::filesystem::path other = path("state/belay/sessions/other");
    for (int changes = 0; changes <= std::min(queued, 1 << 16); changes += 2) {
        std::filesystem::create_hard_link(path("old/9.jsonl"), other);
        std::filesystem::remove(other);
    }
    std::filesystem::rename(path("state/belay/sessions/8.jsonl"),
                            path("state/belay/sessions/" + id + ".jsonl"));
    BOOST_TEST(listed() == std::vector{first});
}

BOOST_AUTO_TEST_CASE(a_new_day_has_a_new_budget_and_finished_alerts_are_forgotten) {
    records log;
    log.add("started", "s", {{"key", "k"}});
    log.add("started", "waits", {{"key", "w"}});
    log.add("charged", "s", {{"cost_usd", 0.75}});
    log.add("charged", "t");
    log.add("ended", "s");
    BOOST_TEST(log.state.totals(first_day).spend.known_usd == 0.75);
    BOOST_TEST(log.state.totals(first_day).spend.unpriced == 1U);
    log.state.turn_to(first_day + std::chrono::days(30));
    BOOST_TEST(log.state.totals(first_day).spend.known_usd == 0);
    BOOST_TEST(log.state.with_key("k"));
    log.state.turn_to(first_day + std::chrono::days(31));
    BOOST_TEST(!log.state.with_key("k"));
    BOOST_TEST(log.state.with_key("w"));
}

BOOST_AUTO_TEST_CASE(a_group_lasts_while_its_leader_is_queued_or_recently_answered) {
    records log;
    for (const char* id : {"a", "b", "c"})
        log.add("started", id, {{"key", id}});
    log.add("grouped", "a", {{"group", "g"}});
    log.add("shared", "b", {{"with", "a"}});
    log.add("postponed", "a", {{"attempts", 1}, {"delay_s", 60}});
    BOOST_TEST(log.state.next_due(first_day) == "c");
    BOOST_TEST(log.state.leader_of("g", first_day + 1h));

    log.add("dropped", "a");
    BOOST_TEST(!log.state.leader_of("g", first_day));
    BOOST_TEST(!log.state.with_key("b"));
    log.add("grouped", "c", {{"group", "g"}});
    log.add("ended", "c", {{"answered", true}});
    BOOST_TEST(log.state.leader_of("g", first_day + 14min));
    BOOST_TEST(!log.state.leader_of("g", first_day + 15min));
}

BOOST_AUTO_TEST_CASE(a_bad_store_is_refused_and_its_password_is_not_shown) {
    for (const auto& [url, complaint] :
         {std::pair("mysql://u:hunter2@127.0.0.1/d", "postgresql://USER"),
          {"postgresql://u:a@hunter2@127.0.0.1/d", "percent-encode"},
          {"postgresql://u:hunter2%zz@127.0.0.1/d", "percent-encode"}}) {
        env["BELAY_STORE"] = url;
        for (const program_result& refused : {belay({"serve"}), belay({"journal", "list"})}) {
            BOOST_TEST(refused.exit_code == 2);
            BOOST_TEST(contains(refused.err, complaint));
            BOOST_TEST(lacks(refused.err, "hunter2"));
        }
    }
    serve({says("done")}, {"--store=files"});
    BOOST_TEST(lacks(read_text(fmt::format("/proc/{}/maps", server->pid())), "libpq"));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
