// dispatch_bench LIBRARY: what the host adds to a call of a non-blocking hook.
// LIBRARY is the `crasher` fixture, whose PreToolUse hook has no opinion on this event.
#include "async/waiting.hpp"
#include "manifest/manifest.hpp"
#include "net/http_client.hpp"
#include "plugin/instance.hpp"
#include "plugin/worker.hpp"
#include "sandbox/boundaries.hpp"

#include <algorithm>

using namespace belay;

static task<void> measure(const manifest::plugin_entry& entry) {
    const executor loop = co_await asio::this_coro::executor;
    net::http_client http;
    const sandbox::boundaries limits{"/"};
    const std::stop_source never;
    const auto hook = plugin::make_instance(entry, {loop, http, limits, [](auto...) {}});
    const result<void> loaded = co_await hook->load(never.get_token());
    if (!loaded)
        throw std::runtime_error(loaded.error().message);
    const json::object settings;
    const auto listing = co_await hook->create(settings, std::nullopt, never.get_token());

    const plugin::request texts{
        R"({"session_id":"s","workspace":"/","directory":"/","state":{}})",
        R"({"tool":"bash","input":{"command":"git status"},"risk":"unknown"})"};
    std::vector<double> microseconds(20000);
    for (double& taken : microseconds) {
        const auto start = clock::now();
        const auto answer =
            co_await hook->call(listing->hooks.at(0).entry, texts, never.get_token());
        taken = std::chrono::duration<double, std::micro>(clock::now() - start).count();
        if (!answer)
            throw std::runtime_error(answer.error().message);
    }
    co_await hook->shut_down(never.get_token());

    std::ranges::sort(microseconds);
    fmt::print("{:<11} median {:.2f} us, 99th percentile {:.2f} us\n",
               entry.isolation ? "isolated" : "in-process", microseconds[microseconds.size() / 2],
               microseconds[microseconds.size() * 99 / 100]);
}

int main(int argc, char** argv) {
    if (argc != 2)
        return 2;
    if (std::string_view(argv[1]) == "worker") {
        async::run_loop(plugin::serve_as_worker);
        return 0;
    }
    manifest::plugin_entry entry{"hook", std::filesystem::absolute(argv[1])};
    async::run_loop([&] { return measure(entry); });
    entry.isolation.emplace();
    async::run_loop([&] { return measure(entry); });
}
