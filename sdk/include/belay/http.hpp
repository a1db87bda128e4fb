// HTTP through the host, so that a plugin links no TLS. Redirects are not followed.
#pragma once

#include <belay/services.hpp>

#include <map>

namespace belay {

struct tls_options {
    std::string ca_pem{};          ///< Trusted in place of the system's authorities.
    std::string certificate_pem{}; ///< The client's, for mutual TLS.
    std::string key_pem{};
    std::string server_name{}; ///< Verified in place of the URL's host.
    bool insecure = false;     ///< Verifies nothing.
};

struct http_request {
    std::string method = "GET";
    std::string url{};
    std::map<std::string, std::string> headers{};
    std::string body{};
    tls_options tls{};
    std::string proxy{}; ///< A proxy's URL. By default HTTPS_PROXY, HTTP_PROXY and NO_PROXY decide.
    std::chrono::milliseconds timeout = std::chrono::seconds(30); ///< The longest silence.
};

/// Sends the request. The stream gives a `head`, the body's `data` and an `end`.
stream open_http(const services& owner, const http_request& request);

struct http_response {
    int status = 0;
    std::map<std::string, std::string> headers{}; ///< Names are in lower case.
    std::string body{};
    bool truncated = false; ///< The body was longer than `max_bytes`, and the rest was not read.
    std::string failure{};  ///< Why the reply is missing or incomplete.
};

/// One exchange; blocks until it ends.
http_response fetch(const services& owner, const http_request& request,
                    std::size_t max_bytes = std::size_t{16} << 20);

} // namespace belay
