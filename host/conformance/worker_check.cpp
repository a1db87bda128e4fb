// Check 20: the samples through the real host, in its process and in a worker.
#include "async/waiting.hpp"
#include "conformance/checks.hpp"
#include "conformance/test_instance.hpp"
#include "manifest/manifest.hpp"
#include "net/http_client.hpp"
#include "plugin/instance.hpp"
#include "support/json/json_text.hpp"

namespace belay::conformance {
namespace {

task<result<transcript>> play_through(fixture& env, plugin::instance& instance) {
    const std::stop_token never;
    const json::object settings = env.settings();
    env.found->step("starting in the real host");
    const result<void> loaded = co_await instance.load(never);
    if (!loaded)
        co_return loaded.error();
    const auto offered = co_await instance.create(settings, env.options.timeout, never);
    if (!offered)
        co_return offered.error();

    const sample_maker maker{instance.description().name, *offered, env.workspace};
    const std::vector<sample> samples = maker.all(env.options.cases);
    test_session fresh(env);
    transcript answers;
    for (const sample& next : samples) {
        env.found->step("answering " + next.label);
        fresh.prepare(next);
        const std::string described = support::to_json_text(fresh.describe(next));
        const std::string payload = support::to_json_text(next.payload);
        const plugin::request texts{described, payload};
        const plugin::call_result answer = co_await instance.call(next.entry, texts, never);
        if (answer) {
            fresh.apply_state(*answer);
            answers[next.label] = *answer;
        } else {
            answers[next.label].emplace_object()["failed"] = answer.error().message;
        }
    }
    co_return answers;
}

task<void> host(fixture& env, const manifest::plugin_entry& entry, result<transcript>& answers) {
    const executor loop = co_await asio::this_coro::executor;
    net::http_client http;
    const sandbox::boundaries limits = env.limits();
    const auto instance = plugin::make_instance(entry, {loop, http, limits, [](auto...) {}});
    answers = co_await play_through(env, *instance);
    const std::stop_token never;
    co_await instance->shut_down(never);
}

transcript play_in_host(fixture& env, bool is_isolated) {
    manifest::plugin_entry entry{.name = env.library().description.name,
                                 .library = env.options.library};
    if (is_isolated)
        entry.isolation.emplace();
    result<transcript> answers;
    async::run_loop([&] { return host(env, entry, answers); });
    if (!answers)
        throw check_aborted{is_isolated ? rule::of_this_check : rule::creation,
                            fmt::format("it did not start in {}: {}",
                                        is_isolated ? "a worker" : "the host",
                                        answers.error().message)};
    return std::move(*answers);
}

} // namespace

void check_worker(fixture& env) {
    // The recording host gives better messages for faults that would also stop the real one.
    env.found->suppressing([&] { play_once(env); });
    expect_same_answers(
        env, [&] { return play_in_host(env, false); },
        [&](const transcript&) { return play_in_host(env, true); }, "in a worker",
        "a plugin must not rely on the host's process, such as its environment");
}

} // namespace belay::conformance
