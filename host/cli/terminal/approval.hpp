// Asking the person at the terminal.
#pragma once

#include "cli/terminal/console.hpp"
#include "gate/gate.hpp"

namespace belay::cli {

struct approval_options {
    /// Standard input was consumed as piped input, so answers come from /dev/tty.
    bool stdin_was_read = false;

    /// What the person may allow for the rest of the session.
    bool offers_scopes = false;
    bool offers_exact_call = false;
};

/// Empty if there is no terminal.
gate::approver terminal_approver(console& screen, approval_options options);

} // namespace belay::cli
