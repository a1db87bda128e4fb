// Asking the person at the terminal.
#pragma once

#include "cli/console.hpp"
#include "gate/gate.hpp"

namespace belay::cli {

/// Empty if nobody is there. Answers come from standard input; if that was a pipe that brought the
/// prompt, from the controlling terminal.
gate::approver terminal_approver(console& screen, bool stdin_was_read);

} // namespace belay::cli
