#include "async/waiting.hpp"
#include "net/http_client.hpp"
#include "plugin/stream_service.hpp"
#include "support/fs/file.hpp"
#include "support/json/json_text.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/http_server.hpp"
#include "tests/support/is_running.hpp"
#include "tests/support/program.hpp"

#include <fcntl.h>

#include <atomic>
#include <thread>

using namespace belay;
using namespace belay::test;

namespace {

using chunks = std::map<std::uint32_t, std::string>; // All bytes, by kind.

constexpr belay_call_id the_call = 7;

std::string shell(std::string_view script) {
    return support::to_json_text(
        json::object{{"process", {{"command", json::array{"bash", "-c", script}}}}});
}

/// The loop runs on its own thread, and the test acts as a plugin's thread.
class running_service : public scratch_folder {
public:
    running_service() {
        thread_ = std::jthread([this] { async::run_loop([this] { return serve(); }); });
        ready_.wait(false);
    }

    ~running_service() { shut_down(); }

    void shut_down() {
        if (!thread_.joinable())
            return;
        on_loop([this] { done_.raise(); });
        thread_.join();
    }

    void on_loop(const std::function<void()>& work) {
        std::atomic<bool> ran = false;
        async::post(loop_, [&] {
            work();
            ran = true;
        });
        BOOST_REQUIRE(eventually([&] { return ran.load(); }));
    }

    chunks read_one(belay_stream_id stream, std::uint32_t timeout_ms = BELAY_WAIT_FOREVER) {
        chunks one;
        const auto receive = [](void* user, std::uint32_t kind, belay_bytes bytes) {
            (*static_cast<chunks*>(user))[kind].assign(bytes.data, bytes.size);
        };
        streams->read(stream, timeout_ms, receive, &one);
        return one;
    }

    chunks read_rest(belay_stream_id stream) {
        chunks all;
        while (!all.contains(BELAY_CHUNK_END) && !all.contains(BELAY_CHUNK_FAILED))
            for (const auto& [kind, bytes] : read_one(stream))
                all[kind] += bytes;
        return all;
    }

    chunks run(std::string_view request, std::string_view input = {}) {
        const belay_stream_id stream = streams->open(the_call, request);
        streams->write(stream, input);
        streams->write(stream, {});
        return read_rest(stream);
    }

    std::optional<plugin::stream_service> streams;

private:
    task<void> serve() {
        loop_ = co_await asio::this_coro::executor;
        net::http_client http;
        streams.emplace(loop_, http, limits_);
        streams->begin_call(the_call);
        ready_ = true;
        ready_.notify_all();
        co_await done_.wait();
        co_await streams->shut_down();
    }

    sandbox::boundaries limits_{path()};
    executor loop_;
    async::flag done_;
    std::atomic<bool> ready_ = false;
    std::jthread thread_;
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(stream_service, running_service)

BOOST_AUTO_TEST_CASE(a_child_has_input_two_outputs_and_an_end) {
    const std::string large(5 << 20, 'x');
    chunks got = run(shell("cat; pwd >&2; exit 3"), large);
    BOOST_TEST((got[BELAY_CHUNK_DATA] == large));
    BOOST_TEST(got[BELAY_CHUNK_STDERR] == path().native() + "\n");
    BOOST_TEST(got[BELAY_CHUNK_END] == R"({"exit_code":3})");
    BOOST_TEST(run(shell("kill -TERM $$"))[BELAY_CHUNK_END] == R"({"signal":15})");
    BOOST_TEST(run(shell("exec <&-; echo ok"), large)[BELAY_CHUNK_DATA] == "ok\n");
}

BOOST_AUTO_TEST_CASE(a_child_starts_clean) {
    const support::descriptor without_cloexec(::open("/dev/null", O_RDONLY));
    BOOST_TEST(run(shell("ls /proc/$$/fd; :"))[BELAY_CHUNK_DATA] == "0\n1\n2\n");
    BOOST_TEST(run(shell("trap -p; yes | head -1; echo $PIPESTATUS"))[BELAY_CHUNK_DATA] ==
               "y\n141\n");
    BOOST_TEST(
        run(shell("s=($(</proc/$$/stat)); echo $((s[5] - $$)) tty ${s[6]}"))[BELAY_CHUNK_DATA] ==
        "0 tty 0\n");
}

BOOST_AUTO_TEST_CASE(descendants_die_with_the_child_and_delay_nothing) {
    for (const char* way : {"", "setsid", "env -i", "set -m; env -i"}) {
        chunks got = run(shell(fmt::format("{} sleep 1000 & echo $!", way)));
        BOOST_TEST(got[BELAY_CHUNK_END] == R"({"exit_code":0})");
        BOOST_TEST(eventually([&] { return !is_running(std::stoi(got[BELAY_CHUNK_DATA])); }), way);
    }
}

BOOST_AUTO_TEST_CASE(closing_ending_the_call_and_shutting_down_each_kill) {
    const std::string request = shell("trap '' TERM; setsid sleep 1000 & echo $!; wait");
    const std::vector<std::function<void(belay_stream_id)>> ways{
        [&](auto stream) { streams->close(stream); },
        [&](auto) { on_loop([&] { streams->end_call(the_call); }); }, [&](auto) { shut_down(); }};
    for (std::size_t index = 0; index < ways.size(); ++index) {
        const auto stream = streams->open(index == 1 ? the_call : BELAY_NO_CALL, request);
        const int pid = std::stoi(read_one(stream)[BELAY_CHUNK_DATA]);
        BOOST_TEST(is_running(pid));
        chunks woken;
        std::jthread reader([&] { woken = read_one(stream); });
        ways[index](stream);
        reader.join();
        BOOST_TEST(woken.contains(BELAY_CHUNK_FAILED));
        BOOST_TEST(eventually([&] { return !is_running(pid); }));
    }
    BOOST_TEST(read_one(streams->open(BELAY_NO_CALL, request)).contains(BELAY_CHUNK_FAILED));
}

BOOST_AUTO_TEST_CASE(a_source_that_is_not_read_is_paused) {
    const auto stream = streams->open(the_call, shell("head -c 8000000 /dev/zero; touch done"));
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    BOOST_TEST(!std::filesystem::exists(path("done")));
    BOOST_TEST(read_rest(stream)[BELAY_CHUNK_DATA].size() == 8'000'000U);
    BOOST_TEST(std::filesystem::exists(path("done")));
}

BOOST_AUTO_TEST_CASE(waits_and_queues_are_bounded) {
    const auto stream = streams->open(the_call, shell("sleep 1000"));
    BOOST_TEST(read_one(stream, 1).contains(BELAY_CHUNK_NONE));
    streams->write(stream, std::string((64 << 20) + 1, 'x'));
    BOOST_TEST(contains(read_one(stream)[BELAY_CHUNK_FAILED], "more than 64 MiB"));

    chunks inline_read;
    on_loop([&] { inline_read = read_one(streams->open(the_call, shell("sleep 1000"))); });
    BOOST_TEST(contains(inline_read[BELAY_CHUNK_FAILED], "non_blocking"));
}

BOOST_AUTO_TEST_CASE(a_bad_request_fails_and_runs_nothing) {
    const std::map<std::string, std::string> expected{
        {R"({"process": {"command": ["touch", "ran"], "sandbx": {}}})", R"(nearest is "sandbox")"},
        {R"({"process": {"command": ["touch", "ran"], "sandbox": true}})",
         "sandbox: expected an object"},
        {R"({"process": {"command": ["touch", "ran\u0000"]}})", "NUL"},
        {R"({"process": {"command": ["touch", "ran"], "directory": "no"}})", "no such folder"},
        {R"({"process": {"command": "touch ran"}})", "/process/command: expected an array"},
        {R"({"process": {"command": [""]}})", "/process/command/0"},
        {R"({"process": {"command": ["own"], "env": {"PATH": ".:"}}})", "not on PATH"},
        {R"({"process": {"command": ["./absent"]}})", "No such file"},
        {R"({"http": {"tls": {"verify": false}}})", R"(unknown property "verify")"},
        {R"({"http": {"timeout_s": 0}})", "more than 0"},
        {R"({"http": {}, "process": {"command": ["touch", "ran"]}})", "either"},
        {"[", "bad stream request"}};
    std::filesystem::permissions(write("own", "#!/bin/sh\n: > ran"), std::filesystem::perms::all);
    for (const auto& [request, message] : expected)
        BOOST_TEST(contains(run(request)[BELAY_CHUNK_FAILED], message));
    BOOST_TEST(read_one(streams->open(99, shell("touch ran"))).contains(BELAY_CHUNK_FAILED));
    BOOST_TEST(!std::filesystem::exists(path("ran")));
}

BOOST_AUTO_TEST_CASE(http_gives_a_head_a_body_and_an_end) {
    const http_server server([](const received_request& request, responder& back) {
        back.reply(201, request.body, "X-Twice: a\r\nx-twice: b\r\n");
    });
    const auto post = [](const std::string& url) {
        return fmt::format(R"({{"http": {{"method": "POST", "url": "{}"}}}})", url);
    };
    const std::string large(3 << 20, 'x');
    chunks got = run(post(server.url()), large);
    BOOST_TEST(has_fields(json::parse(got[BELAY_CHUNK_HEAD]).as_object(),
                          R"({"status": 201, "headers": {"x-twice": "a, b"}})"));
    BOOST_TEST((got[BELAY_CHUNK_DATA] == large));
    BOOST_TEST(got[BELAY_CHUNK_END] == "{}");
    BOOST_TEST(contains(run(post(refusing_url()))[BELAY_CHUNK_FAILED], "Connection refused"));

    const auto unfinished = streams->open(the_call, post(server.url()));
    streams->write(unfinished, "half");
    BOOST_TEST(read_one(unfinished, 50).contains(BELAY_CHUNK_NONE));
    shut_down();
    BOOST_TEST(server.requests().size() == 1U);
}

BOOST_AUTO_TEST_SUITE_END()
