// A belay_host that reports every misuse, including those that the real host tolerates.
#pragma once

#include "async/waiting.hpp"
#include "conformance/findings.hpp"
#include "plugin/instance_host.hpp"

#include <atomic>
#include <future>

namespace belay::conformance {

/// Whether this thread stands in for the host's event loop.
inline thread_local bool is_in_non_blocking_entry = false;

/// One instance's host. Never destroyed, since a faulty plugin may call it at any time.
class recording_host {
public:
    static recording_host& make(std::shared_ptr<findings> found, sandbox::boundaries limits,
                                bool offers_services);

    const belay_host* abi() const { return &abi_; }

    belay_call_id open_call(std::string label);

    /// The call's first completion, if it comes in time. Any thread.
    static std::optional<plugin::call_completion> completion_of(belay_call_id call,
                                                                clock::duration timeout = {});

    void end_streams_of(belay_call_id call);
    bool has_opened_a_stream() const { return has_opened_a_stream_; }

    /// From now on any call to the host is a violation. Any thread.
    void expire() { has_expired_ = true; }

    /// Ends the streams, and frees the threads and descriptors behind them.
    void shut_down();

private:
    struct functions;

    recording_host(std::shared_ptr<findings> found, sandbox::boundaries limits,
                   bool offers_services);
    task<void> serve_streams(std::promise<void>& ready);
    void run_on_loop(const std::function<void()>& work);

    const belay_host abi_;
    const std::shared_ptr<findings> found_;
    const sandbox::boundaries limits_;
    const bool offers_services_;
    std::atomic<bool> has_expired_ = false;
    std::atomic<bool> has_opened_a_stream_ = false;

    std::thread loop_thread_;
    std::optional<executor> loop_;
    std::optional<plugin::stream_service> streams_;
    async::flag closing_;
};

} // namespace belay::conformance
