// What the model is told of a command. No I/O.
#pragma once

#include "command.hpp"

#include <belay/answer.hpp>

namespace belay::shell {

/// A command that prints more is killed.
inline constexpr std::size_t max_output_bytes = std::size_t{64} << 20;

enum class ending { exited, signalled, timed_out, flooded, cut_off };

struct finished_command {
    std::string_view command;
    risk admitted = risk::unknown;
    double timeout_s = 0;
    std::string output{};
    ending how = ending::exited;
    int number = 0; ///< The exit code or the signal.
};

/// The output, how it ended, and the config key that mends what the sandbox caused.
tool_result report(const finished_command& run, const settings& config);

} // namespace belay::shell
