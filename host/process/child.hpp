// Runs child processes, and kills their descendants afterwards. Loop thread only.
#pragma once

#include "async/task.hpp"
#include "sandbox/boundaries.hpp"
#include "support/result.hpp"

#include <belay/process.hpp>

#include <functional>

namespace belay::process {

enum class child_output { standard, error };

/// Where a child's bytes come from and go. The two that wait must return when they are stopped.
struct child_pipes {
    /// The next bytes for standard input. An empty string closes it.
    std::function<task<std::string>(std::stop_token)> next_input;

    /// Output is not read while this waits, which pauses the child.
    std::function<task<void>(std::stop_token)> wait_for_room;

    std::function<void(child_output, std::string)> deliver;
};

struct child_end {
    bool signalled = false;
    int number = 0; ///< The signal or the exit code.
};

/// Runs a child until it exits or `stop` kills it. Either way its descendants are killed before
/// this returns. A failure means that the command did not run. The command must not be empty.
task<result<child_end>> run_child(const process_options& options, const sandbox::boundaries& limits,
                                  const child_pipes& pipes, std::stop_token stop);

} // namespace belay::process
