// Lets a sandbox's processes connect to each other's Unix sockets, and to none of the machine's.
//
// A seccomp filter cannot read an address, so `connect` and `listen` are handed to this process, as
// seccomp_unotify(2) describes. The broker makes each connection itself: if it let a call go on,
// another thread could swap the socket or the address after the check.
#pragma once

#include "async/task.hpp"
#include "sandbox/socket_policy.hpp"

#include <future>
#include <thread>

namespace belay::sandbox {

class socket_broker {
public:
    /// Null before Linux 5.19, where ptrace is off, and under another seccomp listener.
    static std::unique_ptr<socket_broker> create(std::vector<std::filesystem::path> exposed);

    /// Runs `start` on the broker's own thread, and waits for it. The processes that it starts are
    /// brokered. That thread lasts as long as the broker. Call this at most once.
    void start_processes(std::function<void()> start);

    /// Answers their calls until it is stopped.
    task<void> serve(std::stop_token stop);

    const socket_policy& policy() const { return *policy_; }

    socket_broker() = default;
    socket_broker(const socket_broker&) = delete;
    ~socket_broker();

private:
    std::shared_ptr<socket_policy> policy_;
    std::shared_ptr<const support::descriptor> listener_;
    std::promise<std::packaged_task<void()>> job_;
    bool has_job_ = false;
    std::jthread filtered_thread_;
};

} // namespace belay::sandbox
