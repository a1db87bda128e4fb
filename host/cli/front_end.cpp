#include "cli/front_end.hpp"

#include "cli/signals.hpp"
#include "cli/terminal/event_view.hpp"
#include "plugin/crash_report.hpp"
#include "support/text/text.hpp"

#include <unistd.h>

namespace belay::cli {
namespace {

constexpr std::size_t max_input_bytes = std::size_t{16} << 20;

runtime::log_reader log_to(console& screen, const common_options& options) {
    // Without --json the terminal has a line for each call already.
    const log_level unless_verbose = options.json ? log_level::info : log_level::warning;
    const log_level lowest = options.verbose ? log_level::debug : unless_verbose;
    return [&screen, lowest](log_level level, std::string_view source, std::string_view message) {
        if (level >= lowest)
            screen.line({{level >= log_level::warning ? style::yellow : style::dim,
                          fmt::format("{}: {}", source, support::trim(message))}});
    };
}

} // namespace

task<int> with_deployment(const common_options& options,
                          std::function<task<int>(front_end&)> action) {
    if (options.selection.manifest.empty()) {
        print_error("no manifest: give -m a file or one of research, coding and kubernetes, or set "
                    "BELAY_MANIFEST");
        co_return exit_code::usage;
    }
    plugin::install_crash_handler();
    const executor loop = co_await asio::this_coro::executor;
    console screen;
    runtime::deployment deployment(loop, log_to(screen, options));
    front_end front{options, screen, deployment};
    const std::stop_token cancel = front.cancel.get_token();
    async::task_group background(loop);
    background.spawn(watch_signals(front.cancel, front.on_signal));

    int code = exit_code::usage;
    const result<void> started = co_await deployment.start(options.selection, cancel);
    if (cancel.stop_requested())
        code = exit_code::cancelled;
    else if (started)
        code = co_await action(front);
    else
        print_error(started.error().message);

    co_await deployment.shut_down(cancel);
    front.cancel.request_stop();
    co_await background.join();
    co_return code;
}

task<int> with_session(front_end& front, runtime::session_options session,
                       std::function<task<int>(runtime::session&)> action) {
    const agent::structured_output* output = front.deployment.output();
    event_view view(front.screen, {.marks_prose = output && output->has_hook_fields(),
                                   .prints_output = front.prints_output});
    session.watch = [&, also = std::move(session.watch)](const journal::event& event) {
        if (front.options.json) {
            if (!front.screen.put_json(event.line))
                front.cancel.request_stop();
        } else {
            view.show(event);
            if (also)
                also(event);
        }
    };
    auto opened = runtime::session::open(front.deployment, std::move(session));
    if (!opened)
        co_return refuse_usage(opened.error());

    std::stop_source done;
    async::task_group background(front.deployment.loop());
    background.spawn(view.animate(done.get_token()));
    const int code = co_await action(**opened);
    done.request_stop();
    co_await background.join();
    front.screen.start_line();
    co_await (*opened)->close(front.cancel.get_token());
    co_return code;
}

bool connect_models(front_end& front) {
    const result<void> connected = front.deployment.connect_models();
    if (!connected)
        print_error(connected.error().message);
    return connected.has_value();
}

result<std::string> read_standard_input(std::string_view what) {
    const auto text = support::read_all(STDIN_FILENO, max_input_bytes);
    if (!text)
        return fail("cannot read {} from standard input: {}", what, text.error().message);
    return std::string(support::without_bom(*text));
}

} // namespace belay::cli
