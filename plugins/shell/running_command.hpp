// A command's process, and its output so far.
#pragma once

#include "captured_output.hpp"
#include "report.hpp"

namespace belay::shell {

/// Only `next_chunk` may run concurrently with another method.
class running_command {
public:
    /// The process ends, at the latest, with the call or the instance that `owner` stands for.
    running_command(const services& owner, admitted_command command, const settings& config);

    /// Waits for more output or for the end. Pass the chunk to `accept`.
    stream::chunk next_chunk(std::chrono::milliseconds timeout) const {
        return child_.read(timeout);
    }

    void accept(const stream::chunk& chunk);

    /// Kills the process, unless it has ended.
    void end(ending why);

    bool has_ended() const { return state_.how != ending::running; }
    std::size_t unreported_bytes() const { return output_.size(); }

    /// The current state, with the output since the previous call.
    command_state take_state();

private:
    command_state state_;
    stream child_;
    captured_output output_;
};

} // namespace belay::shell
