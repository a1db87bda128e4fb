// One stream's bounded queues, between a plugin's threads and the loop.
#pragma once

#include "async/waiting.hpp"

#include <belay/abi/stream.h>

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>

namespace belay::plugin {

struct stream_chunk {
    std::uint32_t kind = BELAY_CHUNK_NONE;
    std::string bytes;

    bool is_last() const { return kind == BELAY_CHUNK_END || kind == BELAY_CHUNK_FAILED; }
};

/// Once it is closed, no function touches the loop.
class stream_channel : public std::enable_shared_from_this<stream_channel> {
public:
    static constexpr std::size_t max_input_bytes = std::size_t{64} << 20;
    static constexpr std::size_t max_output_bytes = std::size_t{256} << 10;

    explicit stream_channel(executor loop) : loop_(std::move(loop)) {}

    // The plugin's side. Any thread.
    void write(std::string_view bytes);
    stream_chunk read(std::uint32_t timeout_ms);
    void close();
    bool is_closed() const;

    // The source's side. Loop thread.

    /// Stopped when the channel is closed.
    std::stop_token stop_token() const { return closing_.get_token(); }

    /// What has been written since the last time; nothing once the input has ended.
    task<std::string> next_input(std::stop_token stop);

    /// All that is written, once the input has ended.
    task<std::string> whole_input(std::stop_token stop);

    task<void> wait_for_room(std::stop_token stop);
    void deliver(std::uint32_t kind, std::string bytes);

private:
    task<std::string> take_input(bool whole, std::stop_token stop);

    // These two need the lock to be held.
    void wake(async::flag& waiter);
    void close_with(std::string reason);

    executor loop_;
    std::stop_source closing_;
    async::flag input_ready_;
    async::flag room_ready_;

    mutable std::mutex mutex_;
    std::condition_variable output_ready_;
    std::string input_;
    bool input_ended_ = false;
    std::deque<stream_chunk> output_;
    std::size_t output_bytes_ = 0;
    std::string why_closed_; ///< Empty while it is open.
};

} // namespace belay::plugin
