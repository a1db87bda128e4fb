#include "cli/signals.hpp"

#include "async/watched.hpp"
#include "cli/commands.hpp"

#include <fcntl.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

namespace belay::cli {
namespace {

// Asio's signal_set needs a running loop, and the loop can be stuck: in a hook that claimed to be
// non-blocking, or writing to a pipe that nobody reads. So a signal also sets an alarm that forces
// the exit.
constexpr unsigned seconds_to_forced_exit = 3;

int signal_event = -1;
int reload_event = -1;
std::atomic<int> last_signal;

void on_signal(int signal) {
    const int interrupted_error = errno;
    if (const unsigned already_set = ::alarm(seconds_to_forced_exit))
        ::alarm(already_set);
    last_signal = signal;
    ::eventfd_write(signal_event, 1);
    errno = interrupted_error;
}

void on_reload_signal(int) {
    const int interrupted_error = errno;
    ::eventfd_write(reload_event, 1);
    errno = interrupted_error;
}

} // namespace

task<void> watch_signals(std::stop_source cancel, const std::function<void(int)>& handler) {
    signal_event = ::eventfd(0, EFD_CLOEXEC); // Never closed, as the handlers stay.
    const executor loop = co_await asio::this_coro::executor;
    async::watched signalled(loop, support::descriptor(::fcntl(signal_event, F_DUPFD_CLOEXEC, 0)));
    std::signal(SIGALRM, [](int) { ::_exit(exit_code::cancelled); });
    std::signal(SIGINT, on_signal);
    std::signal(SIGTERM, on_signal);
    if (std::signal(SIGHUP, on_signal) == SIG_IGN) // Under nohup.
        std::signal(SIGHUP, SIG_IGN);

    while (!cancel.stop_requested()) {
        co_await signalled.readable(cancel.get_token());
        if (eventfd_t count = 0; ::eventfd_read(signal_event, &count) != 0)
            continue;
        if (handler) {
            ::alarm(0);
            handler(last_signal);
        } else {
            cancel.request_stop();
        }
    }
}

task<void> watch_reload_signal(async::flag& wanted, std::stop_token stop) {
    reload_event = ::eventfd(0, EFD_CLOEXEC);
    const executor loop = co_await asio::this_coro::executor;
    async::watched signalled(loop, support::descriptor(::fcntl(reload_event, F_DUPFD_CLOEXEC, 0)));
    std::signal(SIGUSR1, on_reload_signal);
    while (!stop.stop_requested()) {
        co_await signalled.readable(stop);
        if (eventfd_t count = 0; ::eventfd_read(reload_event, &count) == 0)
            wanted.raise();
    }
}

} // namespace belay::cli
