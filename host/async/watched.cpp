#include "async/watched.hpp"

#include <boost/asio/posix/stream_descriptor.hpp>

#include <fcntl.h>
#include <sys/eventfd.h>

#include <atomic>
#include <csignal>
#include <thread>

namespace belay::async {

struct watched::state {
    using stream_type = asio::posix::stream_descriptor;
    stream_type stream;

    task<wait_end> wait(stream_type::wait_type event, std::stop_token stop,
                        clock::time_point deadline) {
        const auto ready = std::make_shared<flag>();
        stream.async_wait(event, [ready](const boost::system::error_code&) { ready->raise(); });
        const wait_end end = co_await ready->wait(stop, deadline);
        if (end != wait_end::raised)
            stream.cancel();
        co_return end;
    }
};

watched::watched(const executor& loop, support::descriptor owned) {
    // Neither a pipe nor OpenSSL can be told to write without the signal.
    [[maybe_unused]] static const auto former_handler = std::signal(SIGPIPE, SIG_IGN);
    ::fcntl(owned.get(), F_SETFL, O_NONBLOCK);
    state_ = std::make_unique<state>(state::stream_type(loop, owned.release()));
}

watched::watched(watched&&) noexcept = default;
watched::~watched() = default;

int watched::get() const {
    return state_->stream.native_handle();
}

task<wait_end> watched::readable(std::stop_token stop, clock::time_point deadline) {
    return state_->wait(state::stream_type::wait_read, std::move(stop), deadline);
}

task<wait_end> watched::writable(std::stop_token stop, clock::time_point deadline) {
    return state_->wait(state::stream_type::wait_write, std::move(stop), deadline);
}

namespace {

struct completion {
    support::descriptor signal{::eventfd(0, EFD_CLOEXEC)};
    std::atomic<bool> is_done = false; // The signal wakes the loop, and this orders the memory.
};

/// A descriptor that becomes readable when the work is done; none if no thread can be had.
/// The thread knows nothing of the loop, which may be gone by then.
support::descriptor start_thread(const std::function<void()>& work,
                                 const std::shared_ptr<completion>& done) {
    support::descriptor copy(::fcntl(done->signal.get(), F_DUPFD_CLOEXEC, 0));
    if (!copy)
        return copy;
    try {
        std::thread([work, done] {
            work();
            done->is_done = true;
            ::eventfd_write(done->signal.get(), 1);
        }).detach();
    } catch (const std::system_error&) {
        return support::descriptor();
    }
    return copy;
}

} // namespace

task<wait_end> run_aside(std::function<void()> work, std::stop_token stop,
                         clock::time_point deadline) {
    const executor loop = co_await asio::this_coro::executor;
    const auto done = std::make_shared<completion>();
    support::descriptor signal = start_thread(work, done);
    if (!signal) {
        work();
        co_return wait_end::raised;
    }
    watched waited(loop, std::move(signal));
    wait_end end = wait_end::raised;
    do
        end = co_await waited.readable(stop, deadline);
    while (end == wait_end::raised && !done->is_done);
    co_return end;
}

} // namespace belay::async
