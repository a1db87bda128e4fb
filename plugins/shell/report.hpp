// What the model is told of a command.
#pragma once

#include "command.hpp"

#include <belay/answer.hpp>

namespace belay::shell {

/// A command that prints more is killed, unless it runs in the background.
inline constexpr std::size_t max_output_bytes = std::size_t{64} << 20;

enum class ending { exited, signalled, timed_out, overflowed, cut_off, stopped, failed, running };

struct command_state {
    admitted_command command;
    std::string output{};
    ending how = ending::exited;
    int number = 0;        ///< The exit code or the signal.
    std::string failure{}; ///< Why it did not start.
    double timeout_s = 0;
    std::int64_t job = 0; ///< Its number, if it runs in the background.
};

/// The output, how it ended, and what to do about a failure that the sandbox caused.
tool_result report(const command_state& run, const settings& config);

} // namespace belay::shell
