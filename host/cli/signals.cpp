#include "cli/signals.hpp"

#include "cli/commands.hpp"

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>

#include <sys/eventfd.h>
#include <unistd.h>

#include <csignal>

namespace belay::cli {
namespace {

// Asio's signal_set needs a running loop, and the loop can be stuck: in a hook that claimed to be
// non-blocking, or writing to a pipe that nobody reads. So the handler also sets an alarm.
constexpr unsigned seconds_to_forced_exit = 3;

int signal_event = -1;

void on_signal(int) {
    const int interrupted_error = errno;
    ::eventfd_write(signal_event, 1);
    if (const unsigned already_set = ::alarm(seconds_to_forced_exit))
        ::alarm(already_set);
    errno = interrupted_error;
}

} // namespace

task<void> cancel_on_signal(std::stop_source cancel) {
    signal_event = ::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    const executor loop = co_await asio::this_coro::executor;
    asio::posix::stream_descriptor signalled(loop, signal_event);
    std::signal(SIGALRM, [](int) { ::_exit(exit_code::cancelled); });
    std::signal(SIGINT, on_signal);
    std::signal(SIGTERM, on_signal);
    if (std::signal(SIGHUP, on_signal) == SIG_IGN) // Under nohup.
        std::signal(SIGHUP, SIG_IGN);

    const std::stop_callback on_stop(cancel.get_token(), [] { ::eventfd_write(signal_event, 1); });
    co_await signalled.async_wait(signalled.wait_read, asio::as_tuple(asio::use_awaitable));
    signalled.release(); // The handlers stay.
    cancel.request_stop();
}

} // namespace belay::cli
