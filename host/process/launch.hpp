// How one child is started and cleared up after, with or without the sandbox.
#pragma once

#include "process/spawn.hpp"
#include "sandbox/plan.hpp"

namespace belay::process {

/// Here and in the sandbox, the request's first three descriptors are still to be filled in.
result<spawn_request> plain_launch(const process_options& options,
                                   const sandbox::boundaries& limits);

class sandboxed_launch {
public:
    /// May take a while, so keep it off the loop.
    static result<sandboxed_launch> prepare(const process_options& options,
                                            const sandbox::boundaries& limits);

    const spawn_request& request() const { return request_; }

    /// The sandbox's first process, which ends only after all the others; 0 if it has none.
    pid_t first_process() const;

    /// Once bubblewrap has exited: whether the exit code is the command's, and not its own.
    bool ran_command() const;

    /// Once every process is gone: undoes what tripped a wire, and gives lines that say so.
    std::string restore() const;

private:
    spawn_request request_;
    std::vector<sandbox::tripwire> tripwires_;
    support::descriptor options_;
    support::descriptor filter_;
    support::descriptor status_;
    support::descriptor program_;
};

/// The failure for a sandbox that did not get as far as the command, with the mend.
failure sandbox_failure(std::string_view why);

} // namespace belay::process
