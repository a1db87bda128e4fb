// One run of a server's process, or one session with a server over HTTP.
#pragma once

#include "protocol.hpp"
#include "settings.hpp"

#include <atomic>
#include <functional>
#include <memory>
#include <stop_token>

namespace belay::mcp {

using clock = std::chrono::steady_clock;

struct request_options {
    std::stop_token stop{};
    clock::time_point deadline = clock::now() + std::chrono::days(365);
    std::function<void(std::string_view)> on_progress{};
    header_map headers{};
};

/// Requests may overlap, from any threads. Destroying it ends the session or process, within a
/// second.
class connection {
public:
    virtual ~connection() = default;

    /// Sends the request once, and blocks. A tool call that is abandoned is also cancelled.
    rpc_result request(std::string_view method, json::object params,
                       const request_options& options) {
        return exchange(next_request(method, std::move(params)), options);
    }

    virtual void notify(const json::object& message, const request_options& options) = 0;

    /// Whether it can take another call. This may block while it pings the server.
    virtual bool is_healthy(const std::stop_token& stop) = 0;

    /// Empty until one is tried or agreed. It changes only before there are calls.
    std::string revision;

protected:
    json::object next_request(std::string_view method, json::object params) {
        return make_request(++last_id_, method, std::move(params), revision);
    }

private:
    virtual rpc_result exchange(const json::object& request, const request_options& options) = 0;

    std::atomic<std::int64_t> last_id_ = 0;
};

// `host` is the instance's, and `server` must outlive the connection.
std::unique_ptr<connection> start_process(const services& host, const settings& server);
std::unique_ptr<connection> open_session(const services& host, const settings& server);

} // namespace belay::mcp
