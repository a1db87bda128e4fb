// What the commands that load a manifest have in common.
#pragma once

#include "cli/commands.hpp"
#include "cli/terminal/console.hpp"
#include "runtime/session.hpp"

namespace belay::cli {

/// The context in which a command runs.
struct front_end {
    const common_options& options;
    console& screen;
    runtime::deployment& deployment;
    std::stop_source cancel;

    /// While it is set, it gets SIGINT, SIGTERM and SIGHUP, which otherwise stop `cancel`.
    std::function<void(int signal)> on_signal;

    /// An answer goes to standard output as the JSON of its `output`, and not as its text.
    bool prints_output = false;
};

/// Brings the deployment up, runs the command, and shuts it down.
task<int> with_deployment(const common_options& options,
                          std::function<task<int>(front_end&)> action);

/// Opens a session, runs the command and closes it. Its events go to standard output under --json,
/// and else to the terminal's view and to `session.watch`, if that is set.
task<int> with_session(front_end& front, runtime::session_options session,
                       std::function<task<int>(runtime::session&)> action);

/// Prints the error and returns false if the models are not usable.
bool connect_models(front_end& front);

/// Reads all of standard input. `what` names the expected content, for the error message.
result<std::string> read_standard_input(std::string_view what);

} // namespace belay::cli
