// How one child is started and cleared up after, with or without the sandbox.
#pragma once

#include "process/spawn.hpp"
#include "sandbox/plan.hpp"
#include "sandbox/socket_broker.hpp"

namespace belay::process {

/// The caller fills in the request's first three descriptors, here and for `sandboxed_launch`.
result<spawn_request> plain_launch(const process_options& options,
                                   const sandbox::boundaries& limits);

class sandboxed_launch {
public:
    /// May take a while, so keep it off the loop.
    static result<sandboxed_launch> prepare(const process_options& options,
                                            const sandbox::boundaries& limits);

    const spawn_request& request() const { return request_; }

    /// Null if this machine does not support the broker. The sandbox then refuses Unix sockets.
    sandbox::socket_broker* broker() const { return broker_.get(); }

    /// The sandbox's first process, which ends only after all the others; 0 if it has none.
    pid_t first_process() const;

    /// Once bubblewrap has exited: whether the exit code is the command's, and not its own.
    bool ran_command() const;

    /// Once every process is gone: undoes its changes to protected paths, and gives lines that
    /// say so.
    std::string restore() const;

private:
    spawn_request request_;
    std::vector<sandbox::tripwire> tripwires_;
    std::unique_ptr<sandbox::socket_broker> broker_;
    std::vector<support::descriptor> files_; // Bubblewrap's descriptors from 3 up.
};

/// The failure for a sandbox that did not get as far as the command, with the way to fix it.
failure sandbox_failure(std::string_view why);

} // namespace belay::process
