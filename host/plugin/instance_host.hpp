// Implements belay_host for one instance, and passes its threads' requests to the event loop.
#pragma once

#include "async/waiting.hpp"
#include "plugin/instance.hpp"
#include "plugin/stream_service.hpp"

#include <map>
#include <mutex>
#include <optional>
#include <thread>

namespace belay::plugin {

struct call_completion {
    std::uint32_t status = BELAY_FAILED;
    std::string bytes;
};

/// Its functions are for the loop's thread unless they say otherwise.
class instance_host : public std::enable_shared_from_this<instance_host> {
public:
    /// Registers a call with the host for this object's lifetime.
    class open_call {
    public:
        explicit open_call(instance_host& host);
        open_call(const open_call&) = delete;
        ~open_call();

        belay_call_id id() const { return id_; }

        /// Raised when a completion or a progress report arrives.
        async::flag& updated() { return updated_; }
        std::optional<call_completion> take_completion();
        std::optional<std::string> take_progress();

    private:
        friend class instance_host;
        instance_host& host_;
        belay_call_id id_;
        async::flag updated_;

        // Guarded by the host's mutex.
        bool completed_ = false;
        std::optional<call_completion> completion_;
        std::optional<std::string> progress_;
    };

    instance_host(const executor& loop, net::http_client& http, const sandbox::boundaries& limits,
                  log_sink log);

    const belay_host* abi() const { return &abi_; }
    stream_service& streams() { return streams_; }

    // The ABI's functions. Any thread.
    void complete(belay_call_id call, std::uint32_t status, std::string_view bytes);
    void report_progress(belay_call_id call, std::string_view message);
    void log(log_level level, std::string_view message);

    /// Runs `work` on the loop, unless `close` comes first. Any thread.
    void post(std::function<void()> work);

    /// Ends every stream. Afterwards, calls from the plugin's threads have no effect.
    task<void> close();

private:
    void wake(belay_call_id call);

    const belay_host abi_;
    stream_service streams_;
    log_sink log_;
    const std::thread::id loop_thread_ = std::this_thread::get_id();

    std::mutex mutex_;
    std::optional<executor> loop_;
    std::map<belay_call_id, open_call*> calls_;
    std::size_t queued_logs_ = 0;
};

} // namespace belay::plugin
