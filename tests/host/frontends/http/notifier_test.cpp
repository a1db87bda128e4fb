#include "frontends/http/notifier.hpp"
#include "tests/host/frontends/served_site.hpp"
#include "tests/support/http_server.hpp"

#include <fmt/format.h>

#include <atomic>
#include <csignal>
#include <thread>

namespace belay::test {
namespace {

/// A server whose results go to two channels: `flaky` answers with `status`, and `steady` with 200.
struct notifying_site : served_site {
    static constexpr int no_response = 0;

    notifying_site() { deploy({channel("flaky"), channel("steady")}); }
    ~notifying_site() { is_paused = false; }

    std::string channel(std::string_view name) const {
        return fmt::format(R"({{"use": "notify", "name": "{0}", "tools": [], "config": {{
            "channels": {{"ops": "{1}/{0}"}}, "on_result": "ops", "max_retries": 0}}}})",
                           name, chat.url());
    }

    std::ptrdiff_t posts_to(const std::string& name) const {
        return std::ranges::count(chat.requests(), "/" + name, &received_request::target);
    }

    std::vector<std::filesystem::path> outbox() const {
        return {std::filesystem::directory_iterator(path("state/belay/outbox")), {}};
    }

    /// Leaves one result undelivered to `flaky`, with no server running. Gives its file.
    std::filesystem::path leave_one_undelivered() {
        status = 404;
        serve({says("done")});
        await_state(start_session(), "idle");
        stop(SIGTERM);
        BOOST_TEST_REQUIRE(outbox().size() == 1U);
        return outbox().front();
    }

    void expect_one_loss() {
        serve({says("done")});
        BOOST_TEST(eventually([&] { return metric("notifications_lost_total") == 1; }));
        BOOST_TEST(contains(stop(SIGTERM).err, "gave up delivering a result"));
        BOOST_TEST(outbox().empty());
    }

    std::atomic<int> status = 200;
    std::atomic<bool> is_paused = false; ///< While it is set, `flaky` holds its response back.
    std::atomic<int> retry_after_s = 600;
    std::atomic<int> delivered = 0;
    http_server chat{[this](const received_request& request, responder& client) {
        const int given = request.target == "/flaky" ? status.load() : 200;
        if (given == no_response)
            return client.stall();
        while (is_paused && request.target == "/flaky")
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        delivered += given == 200 && request.body.starts_with(R"({"text":"done)") ? 1 : 0;
        client.reply(given, "ok",
                     given == 429 ? fmt::format("Retry-After: {}\r\n", retry_after_s.load()) : "");
    }};
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(notifications, notifying_site)

BOOST_AUTO_TEST_CASE(results_of_alerts_and_prompts_are_posted_after_a_crash) {
    status = no_response;
    serve({says("done")});
    await_state(route_of(send({alert("a")})), "idle");
    start_session();
    BOOST_REQUIRE(eventually([&] { return posts_to("flaky") >= 2 && outbox().size() == 2; }));
    stop(SIGKILL);
    status = 200;
    serve({says("again")});
    BOOST_TEST(eventually([&] { return outbox().empty(); }));
    BOOST_TEST(delivered == 4);
    BOOST_TEST(metric("notifications_lost_total") == 0);
}

BOOST_AUTO_TEST_CASE(a_failing_channel_delays_no_prompt_and_no_other_channel) {
    status = 429;
    retry_after_s = 100; // The plugin waits this out.
    serve({says("done"), says("done")});
    const std::string route = start_session();
    await_state(route, "idle");
    BOOST_TEST(post(route + "/prompts", R"({"prompt": "more"})").status == 202);
    for (int count = 0; count < 10; ++count)
        start_session();
    BOOST_TEST(eventually([&] { return delivered == 12; }));
    BOOST_TEST(metric("hook_failures_total") == 0); // So it is still waiting.
    stop(SIGKILL);
}

BOOST_AUTO_TEST_CASE(a_post_is_retried_after_the_plugin_has_given_up) {
    status = 503;
    serve({says("done")});
    start_session();
    BOOST_TEST(eventually([&] { return metric("notifications_pending") == 1; }));
    BOOST_TEST(eventually([&] { return metric("hook_failures_total") >= 2; }));
    status = 200;
    BOOST_TEST(eventually([&] { return metric("notifications_pending") == 0; }));
    BOOST_TEST(delivered == 2);
    BOOST_TEST(posts_to("steady") == 1);
}

BOOST_AUTO_TEST_CASE(a_delivery_that_may_have_arrived_is_seldom_repeated) {
    using namespace std::chrono_literals;
    constexpr auto silence = 115s;
    int copies = 1;
    for (std::chrono::milliseconds age = silence; age < 24h; ++copies)
        age += frontends::delivery_retry_delay(age, silence) + silence;
    BOOST_TEST(copies <= 13);
    BOOST_TEST((frontends::delivery_retry_delay(20h, 15s) == 5min));
}

BOOST_AUTO_TEST_CASE(a_long_retry_after_holds_for_later_attempts) {
    status = 429;
    serve({says("done")});
    start_session();
    BOOST_TEST(eventually([&] { return metric("hook_failures_total") >= 2; }));
    BOOST_TEST(posts_to("flaky") == 1);
}

BOOST_AUTO_TEST_CASE(a_removal_that_fails_is_retried_without_another_post) {
    deploy({channel("flaky")});
    is_paused = true;
    serve({says("done")});
    start_session();
    BOOST_REQUIRE(eventually([&] { return posts_to("flaky") == 1; }));
    std::filesystem::rename(path("state/belay/outbox"), path("aside"));
    write("state/belay/outbox", "");
    is_paused = false;
    BOOST_REQUIRE(eventually([&] { return contains(server->err(), "cannot change"); }));
    std::filesystem::remove(path("state/belay/outbox"));
    std::filesystem::rename(path("aside"), path("state/belay/outbox"));
    BOOST_TEST(eventually([&] { return outbox().empty(); }));
    BOOST_TEST(posts_to("flaky") == 1);
}

BOOST_AUTO_TEST_CASE(a_file_that_outlasts_its_removal_is_not_posted_after_a_restart) {
    const std::filesystem::path file = leave_one_undelivered();
    std::filesystem::create_hard_link(file, path("kept"));
    status = 200;
    serve({says("done")});
    BOOST_REQUIRE(eventually([&] { return outbox().empty(); }));
    stop(SIGTERM);
    std::filesystem::rename(path("kept"), file);
    serve({says("done")});
    await_state(start_session(), "idle");
    stop(SIGTERM);
    BOOST_TEST(delivered == 4);
}

BOOST_AUTO_TEST_CASE(a_reload_that_renames_an_entry_strands_no_notification) {
    deploy({channel("flaky")});
    status = 404;
    serve({calls("change", "{}"), says("done")});
    const auto finish = [&](const std::string& route) {
        const json::object asked = await_state(route, "awaiting_approval");
        post(fmt::format("{}/approvals/{}", route,
                         text_field(asked.at("approvals").at(0).as_object(), "call_id")),
             R"({"decision": "deny"})");
    };
    finish(start_session());
    const std::string running = start_session();
    BOOST_REQUIRE(eventually([&] { return posts_to("flaky") > 0; }));
    deploy({channel("renamed")});
    signal(SIGUSR1);
    BOOST_REQUIRE(eventually([&] { return metric(R"(reloads_total{outcome="loaded"})") == 1; }));
    status = 200;
    finish(running);
    BOOST_TEST(eventually([&] { return delivered == 2 && outbox().empty(); }));
    BOOST_TEST(posts_to("renamed") == 0);
    BOOST_TEST(stop(SIGTERM).exit_code == 0);
}

BOOST_AUTO_TEST_CASE(a_server_with_another_manifest_leaves_it_alone) {
    leave_one_undelivered();
    status = 200;
    const std::string own = env["BELAY_MANIFEST"];
    env["BELAY_MANIFEST"] = write("other.json", read_text(own));
    serve({says("done")});
    BOOST_TEST(eventually([&] { return contains(server->err(), "with the manifest " + own); }));
    stop(SIGTERM);
    BOOST_TEST(delivered == 1);

    env["BELAY_MANIFEST"] = own;
    serve({says("done")});
    BOOST_TEST(eventually([&] { return delivered == 2 && outbox().empty(); }));
}

BOOST_AUTO_TEST_CASE(one_that_fails_for_a_day_is_counted_as_lost) {
    const std::filesystem::path file = leave_one_undelivered();
    const std::string id = file.filename();
    std::filesystem::rename(file, file.parent_path() / ("0" + id.substr(id.find('.'))));
    expect_one_loss();
}

BOOST_AUTO_TEST_CASE(one_that_keeps_killing_the_server_is_counted_as_lost) {
    leave_one_undelivered();
    status = no_response;
    for (int crashes = 0; crashes < 10; ++crashes) {
        const std::ptrdiff_t before = posts_to("flaky");
        serve({says("done")});
        BOOST_REQUIRE(eventually([&] { return posts_to("flaky") > before; }));
        stop(SIGKILL);
    }
    expect_one_loss();
}

BOOST_AUTO_TEST_CASE(one_whose_session_was_pruned_is_counted_as_lost) {
    leave_one_undelivered();
    BOOST_TEST(belay({"journal", "prune", "--older-than=0s"}).exit_code == 0);
    expect_one_loss();
}

BOOST_AUTO_TEST_CASE(a_crash_just_before_the_result_leaves_nothing_to_post) {
    leave_one_undelivered();
    const std::filesystem::path file =
        *std::filesystem::directory_iterator(path("state/belay/sessions"));
    const std::string journal = read_text(file);
    write(file.native(), journal.substr(0, journal.rfind(R"({"type":"result")")));
    status = 200;
    serve({says("done"), says("done")});
    post("/v1/sessions/" + file.stem().native() + "/prompts", R"({"prompt": "more"})");
    BOOST_TEST(eventually([&] { return delivered >= 3 && outbox().empty(); }));
    BOOST_TEST(delivered == 3);
    BOOST_TEST(metric("notifications_lost_total") == 0);
}

BOOST_AUTO_TEST_CASE(with_no_outbox_a_result_is_still_posted_or_counted) {
    write("state/belay/outbox", "");
    status = 404;
    serve({says("done")});
    start_session();
    BOOST_TEST(eventually([&] { return metric("notifications_lost_total") == 1; }));
    BOOST_TEST(eventually([&] { return delivered == 1; }));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
