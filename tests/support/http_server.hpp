// A scripted HTTP server on loopback. It sends whatever bytes a test asks for, broken ones too.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace belay::test {

struct received_request {
    std::string method;
    std::string target;
    std::map<std::string, std::string> headers; ///< Names are in lower case.
    std::string body;
    int index = 0;      ///< Counts the server's requests from 0.
    int connection = 0; ///< Counts its connections from 0.
};

/// The way back to one client.
class responder {
public:
    struct link;
    explicit responder(link& client) : client_(client) {}

    /// A whole reply. `headers` are extra lines, each ending in CRLF.
    void reply(int status, std::string_view body, std::string_view headers = {});

    /// Raw bytes. False if the client has gone.
    bool send(std::string_view bytes);

    /// Closes the connection when the handler returns.
    void hang_up();

    /// Stays silent until the client leaves or the server stops.
    void stall();

private:
    link& client_;
};

/// PEM text. With `client_ca`, a client must show a certificate that it signed.
struct server_tls {
    std::string certificate;
    std::string key;
    std::string client_ca;
};

/// Each connection has a thread, on which the handler runs. It must use no Boost.Test macro.
class http_server {
public:
    using handler = std::function<void(const received_request&, responder&)>;

    explicit http_server(handler handle, const server_tls& tls = {});
    ~http_server();

    int port() const;

    /// "http://127.0.0.1:PORT", or https.
    std::string url() const;

    std::vector<received_request> requests() const;

private:
    struct state;
    std::unique_ptr<state> state_;
};

/// A loopback URL that refuses connections: this process holds its port, and does not listen.
std::string refusing_url();

} // namespace belay::test
