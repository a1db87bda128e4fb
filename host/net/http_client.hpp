// An HTTP/1.1 client with TLS, proxies and keep-alive. Loop thread only.
#pragma once

#include "async/task.hpp"
#include "support/result.hpp"

#include <belay/http.hpp>

#include <map>
#include <memory>
#include <vector>

namespace belay::net {

struct http_request {
    std::string method = "GET";
    std::string url;
    std::map<std::string, std::string> headers;

    /// Pieces that go out as one gathered write. Borrowed until `send` returns.
    std::vector<std::string_view> body;

    tls_options tls;
    std::string proxy; ///< By default the environment decides.
    clock::duration connect_timeout = std::chrono::seconds(10);
    clock::duration silence_timeout = std::chrono::seconds(120);

    /// The request is idempotent, as GET and HEAD always are. Only such a request is sent again
    /// when a reused connection closes after the request was sent and before any reply.
    bool repeatable = false;
};

struct http_failure {
    enum class cause { bad_request, unreachable, untrusted, timed_out, broken, stopped };
    cause kind = cause::broken;
    std::string message; ///< Names the host and port, never the path or a credential.
};

template <class T>
using http_result = result<T, http_failure>;

/// A reply whose body is still to be read. Its connection is kept if the body is read to its end.
class http_reply {
public:
    struct state;
    explicit http_reply(std::unique_ptr<state> exchange);
    http_reply(http_reply&&) noexcept;
    http_reply& operator=(http_reply&&) noexcept;
    ~http_reply();

    int status() const;

    /// Names are in lower case.
    const std::map<std::string, std::string>& headers() const;

    /// Whether the last byte of the body has come, so that no read will wait.
    bool is_whole() const;

    /// The next bytes of the body as soon as there are any, valid until the next read.
    /// Empty at the body's end; a body that is cut short is a failure.
    task<http_result<std::string_view>> read_some(std::stop_token stop);

    /// The rest of the body, or its first `max_bytes`.
    task<http_result<std::string>> read_all(std::size_t max_bytes, std::stop_token stop);

private:
    std::unique_ptr<state> state_;
};

/// Serves one event loop, and must outlive its replies.
class http_client {
public:
    http_client();
    ~http_client();

    /// Returns once the reply's head has come.
    task<http_result<http_reply>> send(const http_request& request, std::stop_token stop);

private:
    struct state;
    std::unique_ptr<state> state_;
};

} // namespace belay::net
