// The plugin's side of an instance: the only place from which its functions are called.
#pragma once

#include "plugin/host_port.hpp"

#include <deque>

namespace belay::plugin {

/// Shared with the pool's threads, which may stay stuck in the plugin after the host has moved on.
/// Its functions are for the loop's thread.
class guest : public std::enable_shared_from_this<guest> {
public:
    struct call {
        belay_call_id id;
        std::uint32_t kind;
        std::string_view name;
        std::string_view session;
        std::string_view payload;
    };

    guest(std::string name, const belay_plugin_v1& functions, std::shared_ptr<host_port> port);

    /// Raised when `create` has returned, which may be after it has completed its call.
    /// No other call may start before.
    async::flag& created() { return created_; }

    void start_inline(const call& request);

    /// Copies the request. It waits its turn if the instance has used up its threads.
    void start_on_pool(const call& request);

    /// True if the call was still waiting its turn; the plugin then never hears of it.
    bool withdraw(belay_call_id id);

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

    /// Tools have a lane apart, so that hung ones leave threads for the same instance's hooks.
    struct lane {
        std::size_t threads = 0;
        std::deque<queued_call> waiting;
    };

    void enter(const call& request) noexcept;
    void serve(lane& served);
    bool add_thread(std::function<void()> work);

    const std::string name_;
    const belay_plugin_v1& functions_;
    const std::shared_ptr<host_port> port_;
    async::flag created_;

    std::mutex mutex_;
    std::optional<void*> instance_; // Set once `create` has returned.
    lane tools_;
    lane others_;
    std::size_t threads_ = 0;
    std::function<void()> on_destroyed_;
};

} // namespace belay::plugin
