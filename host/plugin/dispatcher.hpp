// Calls an instance's ABI functions, inline or on the thread pool. Nothing else calls them.
#pragma once

#include "plugin/instance_host.hpp"

#include <deque>

namespace belay::plugin {

/// Shared with the pool's threads, which may stay stuck in the plugin after the host has moved on.
/// Its functions are for the loop's thread.
class dispatcher : public std::enable_shared_from_this<dispatcher> {
public:
    struct call {
        belay_call_id id;
        std::uint32_t kind;
        std::string_view name;
        std::string_view session;
        std::string_view payload;
    };

    dispatcher(std::string name, const belay_plugin_v1& functions,
               std::shared_ptr<instance_host> host);

    /// Raised when `create` has returned, which may be after it has completed its call.
    /// No other call may start before.
    async::flag& created() { return created_; }

    void start_inline(const call& request);

    /// Copies the request. It is queued if the instance has reached its limit of threads.
    void start_on_pool(const call& request);

    /// True if the call was still queued, in which case the plugin never gets it.
    bool dequeue(belay_call_id id);

    void cancel(belay_call_id id);

    /// Destroys the instance once all its functions have returned, then runs `done` on the loop.
    void destroy(std::function<void()> done);

private:
    struct queued_call {
        belay_call_id id;
        std::uint32_t kind;
        std::string name;
        std::string session;
        std::string payload;
    };

    /// Tools have their own queue, so that hung tools leave threads for the instance's hooks.
    struct call_queue {
        std::size_t threads = 0;
        std::deque<queued_call> waiting;
    };

    void enter(const call& request) noexcept;
    void serve(call_queue& served);
    bool add_thread(std::function<void()> work);

    const std::string name_;
    const belay_plugin_v1& functions_;
    const std::shared_ptr<instance_host> host_;
    async::flag created_;

    std::mutex mutex_;
    std::optional<void*> instance_; // Set once `create` has returned.
    call_queue tools_;
    call_queue others_;
    std::size_t threads_ = 0;
    std::function<void()> on_destroyed_;
};

} // namespace belay::plugin
