// A running plugin: one manifest entry, with awaitable calls. Loop thread only.
#pragma once

#include "plugin/library.hpp"
#include "plugin/listing.hpp"

#include <belay/services.hpp>

#include <functional>
#include <memory>

namespace belay::net {
class http_client;
}

namespace belay::sandbox {
struct boundaries;
}

namespace belay::manifest {
struct plugin_entry;
}

namespace belay::plugin {

/// How long a cancelled call may take to complete before the host abandons it.
inline constexpr std::chrono::milliseconds grace_period{150};
inline constexpr std::chrono::seconds creation_timeout{30};
inline constexpr std::chrono::seconds destruction_timeout{2};

struct call_failure {
    std::string message;
    bool cut_off = false;   ///< The plugin got the call, and did not finish it in time.
    bool abandoned = false; ///< It did not finish in the grace period either.
};

using call_result = result<json::object, call_failure>;
using progress_reader = std::function<void(std::string_view)>;
using log_sink = std::function<void(log_level, std::string_view message)>;

/// The JSON texts of a call. Borrowed until the call returns.
struct request {
    std::string_view session;
    std::string_view payload;
    progress_reader on_progress;
};

/// What an instance borrows until its `shut_down` has returned.
struct instance_context {
    executor loop;
    net::http_client& http;
    const sandbox::boundaries& limits;
    log_sink log;
};

class instance {
public:
    explicit instance(std::string name) : name_(std::move(name)) {}
    virtual ~instance() = default;

    const std::string& name() const { return name_; }
    const plugin::description& description() const { return description_; }

    /// The first step: loads the library, and learns its description.
    virtual task<result<void>> load(std::stop_token stop) = 0;

    /// The second step. `timeout` is the manifest's.
    task<result<listing>> create(const json::object& settings,
                                 std::optional<clock::duration> timeout, std::stop_token stop);

    /// The answer has been validated. Returns soon after the deadline or the stop, whatever the
    /// plugin does.
    virtual task<call_result> call(const entry_point& called, const request& texts,
                                   std::stop_token stop) = 0;

    /// Whether it has died and could not be started again. Asking makes it try once more.
    virtual bool is_down() { return false; }

    /// Abandons the plugin if it is not destroyed in a few seconds, or a moment after a stop.
    /// No call may be running.
    virtual task<void> shut_down(std::stop_token stop) = 0;

protected:
    static call_result read_call_answer(const entry_point& called, std::string bytes);
    static std::string interruption_reason(const entry_point& called, const std::stop_token& stop);

    plugin::description description_;

private:
    std::string name_;
};

/// In this process or in a worker, as the entry says.
std::unique_ptr<instance> make_instance(const manifest::plugin_entry& entry,
                                        instance_context context);

} // namespace belay::plugin
