// What commands print, as far as it matters to a `$(...)` or a pipe that takes it.
#pragma once

#include "analyze/argument.hpp"
#include "analyze/programs.hpp"

#include <span>

namespace belay::shell_guard {

struct printed {
    shape holds = anything;
    bool passes_on = false; ///< It only picks from its input.
};

printed output_of(printing kind, std::span<const argument> arguments);

/// What each command of a script prints, for those that have been rated.
class outputs {
public:
    void add(printed output, const command& source);
    shape of(command_range commands) const;

private:
    struct stage_output {
        shape holds;
        command_range feeders;
    };
    std::vector<stage_output> entries_;
};

} // namespace belay::shell_guard
