// The connection to one API server: credentials, retries, and failures in plain words.
#pragma once

#include "cluster/cluster.hpp"
#include "cluster/credential_plugin.hpp"

#include <atomic>
#include <mutex>

namespace belay::kubernetes {

/// What the requests of one call share.
struct api_call {
    const call& caller;
    std::chrono::seconds wait_budget{60}; ///< What is left for waiting on a busy server.
    bool answered = false;                ///< The server has been reached.

    /// A failed login or an unreachable server. Later requests fail with it at once.
    std::optional<read_error> fatal{};
};

/// Shared by all calls of an instance. Paths come from kinds.hpp.
class connection {
public:
    /// Takes the body piece by piece, and returns false if it is too long.
    using receiver = std::function<bool(std::string_view)>;

    explicit connection(access settings) : settings_(std::move(settings)) {}

    const std::string& default_namespace() const { return settings_.default_namespace; }

    /// By the server's clock, which is the one that stamps its objects.
    instant now() const;

    reading<void> get(api_call& current, const std::string& target, const receiver& receive);

    /// The one request that changes anything. No `cluster` offers it.
    reading<void> delete_pod(const call& caller, std::string_view ns, std::string_view name);

    /// The text with the bearer token masked, for servers and logs that echo it.
    std::string without_token(std::string text) const;

private:
    reading<void> send(api_call& current, const char* method, const std::string& target,
                       const receiver& receive);
    result<credential> current_credential(const call& caller, bool renew);

    const access settings_;
    std::atomic<std::chrono::seconds> clock_offset_{};
    std::mutex login_mutex_;
    mutable std::mutex mutex_;
    std::optional<credential> credential_;
};

} // namespace belay::kubernetes
