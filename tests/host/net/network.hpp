// An HTTP client on its own event loop, and raw servers for cases that http_server cannot script.
//
// This program answers its own name lookups: server.test is 127.0.0.1, slow.test never resolves,
// and no other name exists.
#pragma once

#include "net/http_client.hpp"
#include "support/fs/file.hpp"

#include <thread>

namespace belay::test {

struct fetched {
    int status = 0;
    std::map<std::string, std::string> headers;
    std::string body; ///< What came, also before a failure.
    std::optional<net::http_failure::cause> cause;
    std::string message;
};

task<fetched> fetch(net::http_client& client, net::http_request request, std::stop_token stop = {});

/// One after another on one client; `between` runs after each.
std::vector<fetched> fetch_all(const std::vector<net::http_request>& requests,
                               const std::function<void()>& between = {});

fetched fetch(const net::http_request& request);

/// Listens on a loopback address, and serves one connection on a thread.
class one_shot_server {
public:
    /// `family` is AF_INET or AF_INET6. The port is 0 if the machine lacks that family.
    one_shot_server(int family, std::function<void(int client)> serve);
    ~one_shot_server();
    int port() const { return port_; }

private:
    support::descriptor socket_;
    int port_ = 0;
    std::jthread thread_;
};

/// Reads up to the blank line.
std::string read_head(int socket);

/// Carries bytes between `client` and a loopback port until one side closes.
void tunnel(int client, int port);

} // namespace belay::test
