// The way to one API server: credentials, retries, and failures in plain words.
#pragma once

#include "cluster/cluster.hpp"
#include "cluster/kubeconfig.hpp"

#include <belay/call.hpp>

#include <atomic>
#include <mutex>

namespace belay::kubernetes {

/// Shared by all calls of an instance. Paths come from kinds.hpp.
class connection {
public:
    /// Takes the body piece by piece, and returns false if it is too long.
    using receiver = std::function<bool(std::string_view)>;

    explicit connection(access settings) : settings_(std::move(settings)) {}

    const std::string& default_namespace() const { return settings_.default_namespace; }

    /// By the server's clock, which is the one that stamps its objects.
    instant now() const;

    reading<void> get(const call& caller, const std::string& target, const receiver& receive);

    /// The one request that changes anything. No `cluster` offers it.
    reading<void> delete_pod(const call& caller, std::string_view ns, std::string_view name);

    /// The text with the bearer token masked, for servers and logs that echo it.
    std::string without_token(std::string text) const;

private:
    struct credential {
        std::string token{};
        std::string certificate{};
        std::string key{};
        std::optional<instant> expiry{};
    };

    reading<void> send(const call& caller, const char* method, const std::string& target,
                       const receiver& receive);
    result<credential> current_credential(const call& caller, bool renew);
    result<credential> run_credential_plugin(const call& caller) const;

    const access settings_;
    std::atomic<std::chrono::seconds> clock_offset_{};
    mutable std::mutex mutex_;
    std::optional<credential> credential_;
};

} // namespace belay::kubernetes
