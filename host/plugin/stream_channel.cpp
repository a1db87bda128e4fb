#include "plugin/stream_channel.hpp"

#include <fmt/core.h>

namespace belay::plugin {

void stream_channel::write(std::string_view bytes) {
    const std::scoped_lock lock(mutex_);
    if (!why_closed_.empty() || input_ended_)
        return;
    if (bytes.size() > max_input_bytes - input_.size()) {
        close_with(fmt::format("more than {} MiB of input was queued", max_input_bytes >> 20));
        return;
    }
    if (input_.empty() || bytes.empty())
        wake(input_ready_);
    input_ += bytes;
    input_ended_ = bytes.empty();
}

stream_chunk stream_channel::read(std::uint32_t timeout_ms) {
    std::unique_lock lock(mutex_);
    const auto is_readable = [this] { return !why_closed_.empty() || !output_.empty(); };
    if (timeout_ms == BELAY_WAIT_FOREVER)
        output_ready_.wait(lock, is_readable);
    else if (!output_ready_.wait_for(lock, std::chrono::milliseconds(timeout_ms), is_readable))
        return {};
    if (!why_closed_.empty())
        return {BELAY_CHUNK_FAILED, why_closed_};

    stream_chunk next = std::move(output_.front());
    output_.pop_front();
    const bool was_full = output_bytes_ >= max_output_bytes;
    output_bytes_ -= next.bytes.size();
    if (was_full && output_bytes_ < max_output_bytes)
        wake(room_ready_);
    return next;
}

void stream_channel::close() {
    const std::scoped_lock lock(mutex_);
    if (why_closed_.empty())
        close_with("the stream is closed");
}

bool stream_channel::is_closed() const {
    const std::scoped_lock lock(mutex_);
    return !why_closed_.empty();
}

task<std::string> stream_channel::next_input(std::stop_token stop) {
    return take_input(false, std::move(stop));
}

task<std::string> stream_channel::whole_input(std::stop_token stop) {
    return take_input(true, std::move(stop));
}

task<std::string> stream_channel::take_input(bool whole, std::stop_token stop) {
    while (!stop.stop_requested()) {
        input_ready_.lower();
        if (const std::scoped_lock lock(mutex_); input_ended_ || (!whole && !input_.empty()))
            co_return std::exchange(input_, std::string());
        co_await input_ready_.wait(stop);
    }
    co_return std::string();
}

task<void> stream_channel::wait_for_room(std::stop_token stop) {
    while (!stop.stop_requested()) {
        room_ready_.lower();
        if (const std::scoped_lock lock(mutex_); output_bytes_ < max_output_bytes)
            break;
        co_await room_ready_.wait(stop);
    }
}

void stream_channel::deliver(std::uint32_t kind, std::string bytes) {
    const std::scoped_lock lock(mutex_);
    if (!why_closed_.empty())
        return;
    output_bytes_ += bytes.size();
    const bool is_text = kind == BELAY_CHUNK_DATA || kind == BELAY_CHUNK_STDERR;
    if (is_text && !output_.empty() && output_.back().kind == kind)
        output_.back().bytes += bytes;
    else
        output_.push_back({kind, std::move(bytes)});
    output_ready_.notify_all();
}

void stream_channel::wake(async::flag& waiter) {
    async::post(loop_, [self = shared_from_this(), &waiter] { waiter.raise(); });
}

void stream_channel::close_with(std::string reason) {
    why_closed_ = std::move(reason);
    output_ready_.notify_all();
    async::post(loop_, [self = shared_from_this()] { self->closing_.request_stop(); });
}

} // namespace belay::plugin
