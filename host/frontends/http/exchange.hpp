// One HTTP request and its response. Loop thread only.
#pragma once

#include "frontends/http/request_parser.hpp"
#include "net/connection.hpp"

#include <belay/json.hpp>

namespace belay::frontends {

struct response {
    int status = 200;
    std::string body;
    std::string_view content_type = "application/json";
    std::string headers; ///< Further lines, each ending in CRLF.

    static response of(int status, const json::object& fields);
    static response of(const problem& failed);
};

struct client_limits {
    std::size_t max_body_bytes;

    /// Applies separately to reading the head, reading the body, and each stalled write.
    clock::duration timeout;
};

class server_exchange {
public:
    /// `unparsed` holds what came after the last request on this connection.
    server_exchange(net::connection& link, std::string& unparsed, const client_limits& limits,
                    std::function<void()> on_authenticated);

    /// False if there is no request to answer: the client has gone, or has been told what is wrong.
    task<bool> read_head(std::stop_token stop);
    const request_head& head() const { return parser_.head(); }

    void multiply_body_limit(std::size_t factor) { parser_.multiply_body_limit(factor); }

    /// Nothing of a body is kept unless this is called.
    task<api_result<std::string>> read_body(std::stop_token stop);

    task<void> respond(response whole, std::stop_token stop);

    /// Begins a response of server-sent events. These two are false once the client is lost.
    task<bool> begin_events(std::stop_token stop);

    /// Empty `bytes` end the response.
    task<bool> send_events(std::string_view bytes, std::stop_token stop);

    /// Of the response; 0 if there is none.
    int status() const { return status_; }

    /// The request had a valid token.
    void set_authenticated() { on_authenticated_(); }

    /// Whether the connection may carry another request.
    bool keeps_alive() const { return keeps_alive_; }

private:
    task<api_result<void>> read_more(clock::time_point deadline, std::stop_token stop);
    task<bool> write(std::vector<std::string_view> pieces, std::stop_token stop);

    net::connection& link_;
    std::string& unparsed_;
    const client_limits& limits_;
    std::function<void()> on_authenticated_;
    request_parser parser_;
    int status_ = 0;
    bool keeps_alive_ = false;
};

} // namespace belay::frontends
