// policy_bench LIBRARY: the time of a call to the `policy` plugin's hook, by the number of rules,
// in a worker (the default) and in the host. Every rule's condition is evaluated. Exits with 1 if a
// rule adds 100 microseconds or more.
#include "async/waiting.hpp"
#include "manifest/manifest.hpp"
#include "net/http_client.hpp"
#include "plugin/instance.hpp"
#include "plugin/worker.hpp"
#include "sandbox/boundaries.hpp"

#include <algorithm>

using namespace belay;

static json::object settings_with(int rules) {
    json::array list;
    for (int index = 0; index < rules; ++index)
        list.emplace_back(json::object{{"tool", "sql_*"},
                                       {"when", fmt::format(".input.max_rows > {}", 100 + index)},
                                       {"decision", "ask"}});
    json::object settings;
    settings["config"].emplace_object()["rules"] = std::move(list);
    return settings;
}

static task<void> measure(const manifest::plugin_entry& entry, int rules, double& median) {
    const executor loop = co_await asio::this_coro::executor;
    net::http_client http;
    const sandbox::boundaries limits{"/"};
    const std::stop_source never;
    const json::object settings = settings_with(rules);
    const auto began = clock::now();
    const auto policy = plugin::make_instance(entry, {loop, http, limits, [](auto...) {}});
    const result<void> loaded = co_await policy->load(never.get_token());
    if (!loaded)
        throw std::runtime_error(loaded.error().message);
    const auto listing = co_await policy->create(settings, std::nullopt, never.get_token());
    const double start_ms = 1000 * seconds_in(clock::now() - began);

    const plugin::request texts{
        R"({"session_id":"s","entry":"policy","workspace":"/","directory":"/","state":{}})",
        R"({"call_id":"call_1","tool":"sql_query","base_tool":"sql_query","plugin":"sql",)"
        R"("entry":"sql","input":{"sql":"SELECT * FROM orders","max_rows":50},"paths":[],"risk":"read"})"};
    std::vector<double> microseconds(10000);
    for (double& taken : microseconds) {
        const auto start = clock::now();
        const auto answer =
            co_await policy->call(listing->hooks.at(0).entry, texts, never.get_token());
        taken = 1e6 * seconds_in(clock::now() - start);
        if (!answer)
            throw std::runtime_error(answer.error().message);
    }
    co_await policy->shut_down(never.get_token());

    std::ranges::sort(microseconds);
    median = microseconds[microseconds.size() / 2];
    fmt::print(
        "{:>3} rules, in {}: start {:.1f} ms; call median {:.1f} us, 99th percentile {:.1f} us\n",
        rules, entry.isolation ? "a worker" : "the host", start_ms, median,
        microseconds[microseconds.size() * 99 / 100]);
}

int main(int argc, char** argv) {
    if (argc != 2)
        return 2;
    if (argv[1] == std::string_view("worker")) {
        async::run_loop(plugin::serve_as_worker);
        std::_Exit(0);
    }
    const manifest::plugin_entry in_host{"policy", std::filesystem::absolute(argv[1])};
    manifest::plugin_entry in_worker = in_host;
    in_worker.isolation.emplace();
    bool meets_goal = true;
    for (const int rules : {0, 1, 10, 100}) {
        for (const manifest::plugin_entry& entry : {in_worker, in_host}) {
            double median = 0;
            async::run_loop([&] { return measure(entry, rules, median); });
            meets_goal = meets_goal && median < 100.0 * std::max(rules, 1);
        }
    }
    return meets_goal ? 0 : 1;
}
