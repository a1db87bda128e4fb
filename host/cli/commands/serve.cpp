// `serve`: many sessions over HTTP.
#include "cli/commands/journal/journal.hpp"
#include "cli/commands/serve_options.hpp"
#include "cli/signals.hpp"
#include "cli/terminal/background_log.hpp"
#include "cli/terminal/console.hpp"
#include "frontends/http/api.hpp"
#include "frontends/http/http_server.hpp"
#include "plugin/crash_report.hpp"
#include "plugin/stream_service.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

namespace belay::cli {
namespace {

class server_process {
public:
    server_process(serve_options& options, const executor& loop, std::string token)
        : options_(options), loop_(loop), token_(std::move(token)),
          deployments_(loop, options.selection, std::bind_front(&server_process::log, this),
                       std::bind_front(&server_process::check_can_serve, this)) {}

    task<int> run(frontends::listener listener, store::address where) {
        async::task_group background(loop_);
        background.spawn(watch_signals(cancel_, on_signal_));
        background.spawn(watch_reload_signal(reload_wanted_, cancel_.get_token()));

        result<void> ready = co_await deployments_.load(cancel_.get_token());
        if (ready)
            ready = co_await open_store(std::move(where));
        int code = exit_code::success;
        if (cancel_.stop_requested())
            code = exit_code::cancelled;
        else if (ready)
            co_await serve_until_signal(std::move(listener));
        else
            code = refuse_usage(ready.error());

        if (store_)
            co_await store_->close();
        co_await deployments_.shut_down();
        cancel_.request_stop();
        co_await background.join();
        co_return code;
    }

private:
    void log(log_level level, std::string_view source, std::string_view message) {
        const log_level unless_verbose = options_.json ? log_level::info : log_level::warning;
        if (options_.verbose || level >= unless_verbose)
            log_.write(fmt::format("{}: {}", source, support::trim(message)));
    }

    void warn(std::string_view message) { deployments_.current()->warn(message); }

    result<void> check_can_serve(runtime::deployment& deployed) const {
        if (token_.empty() && deployed.manifest().tokens.empty())
            return fail(
                "serve needs a token for its API: set BELAY_TOKEN, such as to the output of "
                "`openssl rand -hex 32`, or list `tokens` in the manifest");
        return deployed.connect_models();
    }

    task<result<void>> open_store(store::address where) {
        const store::warning_sink to_log = std::bind_front(&server_process::warn, this);
        const std::filesystem::path state_folder = deployments_.current()->state_folder();
        const std::string manifest_file = deployments_.current()->manifest().files.front();
        auto opened =
            co_await store::open_backend(std::move(where), state_folder, manifest_file, to_log);
        if (!opened)
            co_return opened.error();
        store_ = std::move(*opened);
        co_return result<void>();
    }

    task<void> serve_until_signal(frontends::listener listener) {
        if (const auto lowered = options_.claim_descriptors())
            warn(*lowered);
        plugin::limit_children(static_cast<std::size_t>(options_.max_children));
        const auto connections = static_cast<std::size_t>(options_.max_connections);
        const frontends::client_limits limits{static_cast<std::size_t>(options_.max_body_bytes),
                                              duration_of(options_.client_timeout_s)};
        frontends::session_table sessions(deployments_, *store_,
                                          static_cast<std::size_t>(options_.max_sessions),
                                          duration_of(options_.approval_timeout_s), metrics_);
        frontends::alert_runner alerts(deployments_, sessions, metrics_);
        frontends::api routes(token_, (connections + 1) / 2, deployments_, sessions, alerts,
                              metrics_);
        frontends::http_server server(std::bind_front(&frontends::api::handle, &routes), limits,
                                      connections, metrics_);

        async::flag signalled;
        std::stop_source signalled_again;
        on_signal_ = [&](int) {
            if (signalled.raised())
                signalled_again.request_stop();
            signalled.raise();
        };
        std::stop_source drained;
        async::task_group serving(loop_);
        static_cast<void>(co_await alerts.read_totals()); // Initializes the queue's metrics.
        serving.spawn(alerts.run(drained.get_token()));
        serving.spawn(server.run(std::move(listener.socket), drained.get_token()));
        serving.spawn(reload_when_asked(drained.get_token()));
        announce("http://" + listener.address);

        co_await signalled.wait();
        log_.write(fmt::format("Draining {}; another signal cancels at once",
                               support::count_of(sessions.in_flight(), "session")));
        co_await sessions.drain(clock::now() + duration_of(options_.drain_s),
                                signalled_again.get_token());
        drained.request_stop();
        co_await serving.join();
        co_await sessions.drain(clock::now(), drained.get_token()); // Any that were still opening.
        co_await store_->close(); // While `sessions` exists: it may be answering another server.
        on_signal_ = nullptr;
    }

    void announce(const std::string& url) {
        if (options_.json)
            screen_.put_json(support::to_json_text(json::object{{"url", url}}));
        else
            screen_.put_text("Listening on " + url);
    }

    task<void> reload_when_asked(std::stop_token stop) {
        while (true) {
            co_await reload_wanted_.wait(stop);
            if (stop.stop_requested())
                break;
            reload_wanted_.lower();
            const result<void> loaded = co_await deployments_.load(stop);
            metrics_.add(frontends::metric::reloads, loaded ? "loaded" : "refused");
            log_.write(loaded ? "Reloaded the manifest" : "Kept the old manifest:");
            if (!loaded)
                for (const std::string_view line : support::split_lines(loaded.error().message))
                    log_.write(fmt::format("  {}", line));
        }
    }

    serve_options& options_;
    executor loop_;
    std::string token_;
    console screen_;
    background_log log_;
    frontends::metrics metrics_;
    runtime::reloader deployments_;
    std::unique_ptr<store::backend> store_;
    std::stop_source cancel_;
    std::function<void(int)> on_signal_;
    async::flag reload_wanted_;
};

task<int> run_server(serve_options& options) {
    if (const result<void> bounded = options.check_bounds(); !bounded)
        co_return refuse_usage(bounded.error());
    const result<std::string> token = read_server_token();
    if (!token)
        co_return refuse_usage(token.error());
    result<store::address> where = read_store_address(options.store);
    if (!where)
        co_return refuse_usage(where.error());
    result<frontends::listener> listener = frontends::listener::open(options.listen);
    if (!listener)
        co_return refuse_usage(listener.error());

    plugin::install_crash_handler();
    const executor loop = co_await asio::this_coro::executor;
    server_process server(options, loop, *token);
    co_return co_await server.run(std::move(*listener), std::move(*where));
}

} // namespace

command serve_command() {
    const auto given = std::make_shared<serve_options>();
    return {"serve", "Run many sessions behind an HTTP API, and diagnose alerts", given->all(),
            [given] { return run_server(*given); }};
}

} // namespace belay::cli
