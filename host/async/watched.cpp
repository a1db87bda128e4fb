#include "async/watched.hpp"

#include <boost/asio/posix/stream_descriptor.hpp>

#include <fcntl.h>

#include <csignal>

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
    // Writes to a pipe or through OpenSSL cannot use MSG_NOSIGNAL.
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

} // namespace belay::async
