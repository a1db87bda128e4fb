// `serve`: many sessions over HTTP.
#include "cli/front_end.hpp"
#include "frontends/http/api.hpp"
#include "frontends/http/http_server.hpp"
#include "plugin/stream_service.hpp"
#include "process/descriptor_limit.hpp"
#include "support/fs/variable.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <algorithm>

namespace belay::cli {
namespace {

constexpr std::size_t min_token_bytes = 16;

struct serve_options : common_options {
    std::string listen = "127.0.0.1:8080";
    std::int64_t max_sessions = 3000;
    std::int64_t max_connections = 6000;
    std::int64_t max_children = 128;
    std::int64_t max_body_bytes = 1 << 20;
    double client_timeout_s = 30;
    double approval_timeout_s = 300;
    double drain_s = 25;

    std::string token;

    /// Each is above 0.
    std::vector<option> bounds() {
        return {
            {"--max-sessions", "N", "Sessions in flight (3000)", &max_sessions},
            {"--max-connections", "N", "Open connections; half may stream events (6000)",
             &max_connections},
            {"--max-children", "N", "Child processes of one plugin's calls (128)", &max_children},
            {"--max-body-bytes", "N", "The size of a request's body (1048576)", &max_body_bytes},
            {"--client-timeout", "SECONDS", "How long to wait for a slow client (30)",
             &client_timeout_s},
            {"--approval-timeout", "SECONDS", "When an unanswered approval is a denial (300)",
             &approval_timeout_s},
            {"--drain", "SECONDS", "How long sessions may go on after SIGTERM (25)", &drain_s}};
    }
};

result<void> check_bounds(serve_options& options) {
    constexpr double largest = 1e9;
    for (const option& bound : options.bounds()) {
        const auto* count = std::get_if<std::int64_t*>(&bound.target);
        const double value =
            count ? static_cast<double>(**count) : *std::get<double*>(bound.target);
        if (const bool fits = value > 0 && value <= largest; !fits)
            return fail("{} must be above 0, and at most {:.0f}", bound.names, largest);
    }
    return {};
}

/// Before the deployment starts, which takes it out of the environment.
result<std::string> read_token() {
    const std::string token(support::trim(support::variable("BELAY_TOKEN")));
    if (token.empty())
        return fail("serve needs a token for its API: set BELAY_TOKEN, such as to the output of "
                    "`openssl rand -hex 32`");
    if (support::printable_line(token) != token)
        return fail("BELAY_TOKEN must be one line of text");
    if (token.size() < min_token_bytes)
        return fail("BELAY_TOKEN is too short to be safe: it needs at least {} characters, such as "
                    "the output of `openssl rand -hex 32`",
                    min_token_bytes);
    return token;
}

/// Lowers the bounds if the hard limit is too low for them: a 429 is better than a failed session.
void claim_descriptors(serve_options& options, const runtime::deployment& deployed) {
    // A session has its journal, its model's connection and perhaps a tool's. A stream has a file.
    constexpr std::int64_t for_the_rest = 1024;
    const std::int64_t wanted =
        3 * options.max_sessions + 3 * options.max_connections / 2 + for_the_rest;
    const auto granted = static_cast<std::int64_t>(
        process::raise_descriptor_limit(static_cast<std::size_t>(wanted)));
    if (granted >= wanted)
        return;
    for (std::int64_t* bound : {&options.max_sessions, &options.max_connections})
        *bound = std::max<std::int64_t>(*bound * granted / wanted, 1);
    deployed.warn(
        fmt::format("only {} of {} descriptors can be had (ulimit -Hn), so the bounds are "
                    "{} sessions and {} connections",
                    granted, wanted, options.max_sessions, options.max_connections));
}

void announce(front_end& front, const std::string& address) {
    const std::string url = "http://" + address;
    if (front.options.json)
        front.screen.put_json(support::to_json_text(json::object{{"url", url}}));
    else
        front.screen.put_text("Listening on " + url);
}

task<int> serve_until_signal(front_end& front, serve_options& options,
                             frontends::listener& listener) {
    if (!connect_models(front))
        co_return exit_code::usage;
    claim_descriptors(options, front.deployment);
    plugin::limit_children(static_cast<std::size_t>(options.max_children));

    const auto connections = static_cast<std::size_t>(options.max_connections);
    const frontends::client_limits limits{static_cast<std::size_t>(options.max_body_bytes),
                                          duration_of(options.client_timeout_s)};
    frontends::metrics counted;
    frontends::session_table sessions(front.deployment,
                                      static_cast<std::size_t>(options.max_sessions),
                                      duration_of(options.approval_timeout_s), counted);
    frontends::alert_desk alerts(front.deployment, sessions, counted);
    frontends::api routes(options.token, (connections + 1) / 2, sessions, alerts, counted);
    frontends::http_server server(std::bind_front(&frontends::api::handle, &routes), limits,
                                  connections, counted);

    async::flag signalled;
    std::stop_source signalled_again;
    front.on_signal = [&](int) {
        if (signalled.raised())
            signalled_again.request_stop();
        signalled.raise();
    };
    std::stop_source drained;
    async::task_group serving(front.deployment.loop());
    alerts.recover();
    serving.spawn(server.run(std::move(listener.socket), drained.get_token()));
    announce(front, listener.address);

    co_await signalled.wait();
    const std::string news = fmt::format("Draining {}; another signal cancels at once",
                                         support::count_of(sessions.in_flight(), "session"));
    front.screen.line({{style::dim, news}});
    co_await sessions.drain(clock::now() + duration_of(options.drain_s),
                            signalled_again.get_token());
    drained.request_stop();
    co_await serving.join();
    front.on_signal = nullptr;
    co_return exit_code::success;
}

result<frontends::listener> prepare(serve_options& options) {
    if (const result<void> bounded = check_bounds(options); !bounded)
        return bounded.error();
    const result<std::string> token = read_token();
    if (!token)
        return token.error();
    options.token = *token;
    return frontends::listener::open(options.listen);
}

task<int> run(serve_options& options) {
    result<frontends::listener> listener = prepare(options);
    if (!listener)
        co_return refuse_usage(listener.error());
    const std::function action = [&](front_end& front) {
        return serve_until_signal(front, options, *listener);
    };
    co_return co_await with_deployment(options, action);
}

} // namespace

command serve_command() {
    const auto given = std::make_shared<serve_options>();
    std::vector<option> own = given->bounds();
    own.insert(own.begin(),
               {"--listen", "HOST:PORT", "Where to listen; port 0 is any free one (127.0.0.1:8080)",
                &given->listen});
    return {"serve", "Run many sessions behind an HTTP API, with the token in BELAY_TOKEN",
            given->after(std::move(own)), [given] { return run(*given); }};
}

} // namespace belay::cli
