// One manifest entry's plugin, as something to await. Loop thread only.
#pragma once

#include "plugin/library.hpp"
#include "plugin/listing.hpp"

#include <belay/services.hpp>

#include <functional>
#include <memory>

namespace belay::io {
class http_client;
struct boundaries;
} // namespace belay::io

namespace belay::plugin {

class guest;
class host_port;

struct call_failure {
    std::string message;
    bool cut_off = false; ///< The plugin had the call, and did not finish it.
};

using call_result = result<json::object, call_failure>;
using progress_reader = std::function<void(std::string_view)>;

/// The JSON texts of a call. Borrowed until the call returns.
struct request {
    std::string_view session;
    std::string_view payload;
    progress_reader on_progress;
};

class instance {
public:
    /// `http` and `limits` must last until `shut_down` has returned.
    instance(std::string name, library code, const executor& loop, io::http_client& http,
             const io::boundaries& limits, std::function<void(log_level, std::string_view)> log);

    const std::string& name() const { return name_; }
    const library& code() const { return code_; }

    /// The first call. `timeout` is the manifest's.
    task<result<listing>> create(const json::object& settings,
                                 std::optional<clock::duration> timeout, std::stop_token stop);

    /// The answer has the shape that is legal for the entry. Returns soon after the deadline or
    /// the stop, whatever the plugin does.
    task<call_result> call(const entry& called, const request& texts, std::stop_token stop);

    /// Abandons the plugin if it is not destroyed in a few seconds, or a moment after a stop.
    /// No call may be running.
    task<void> shut_down(std::stop_token stop);

private:
    std::string name_;
    library code_;
    std::shared_ptr<host_port> port_;
    std::shared_ptr<guest> guest_;
};

} // namespace belay::plugin
