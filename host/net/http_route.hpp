// Where a request goes and what its head says. No I/O.
#pragma once

#include "net/http_client.hpp"

#include <optional>

namespace belay::net {

struct host_port {
    std::string host; ///< In lower case; an IPv6 address has no brackets.
    std::uint16_t port = 0;

    /// "host:port" or "[address]:port".
    std::string text() const;
};

struct proxy_settings {
    std::string https;
    std::string http;
    std::string exceptions; ///< In the form of NO_PROXY.

    static proxy_settings from_environment();
};

struct http_route {
    bool secure = false;
    host_port server;
    std::optional<host_port> proxy;
    std::string tunnel_head; ///< The CONNECT request, if the server is reached through a tunnel.
    std::string head;

    /// Names the server, and the proxy if there is one, for messages.
    std::string description() const;
};

/// A failure quotes no URL and no header's value: either may be a credential.
result<http_route> plan_route(const http_request& request, const proxy_settings& proxies);

/// The 4 or 16 bytes of an IP address; empty for a name.
std::string address_bytes(const std::string& host);

} // namespace belay::net
