// Accepts connections, and hands their requests on. Loop thread only.
#pragma once

#include "frontends/http/exchange.hpp"
#include "frontends/http/metrics.hpp"

#include <set>

namespace belay::frontends {

struct listener {
    support::descriptor socket;
    std::string address; ///< As it was bound: "127.0.0.1:8080", "[::1]:8080".

    /// Takes HOST:PORT. Port 0 is any that is free.
    static result<listener> open(std::string_view place);
};

class http_server {
public:
    /// Answers a request whose head has been read.
    using handler = std::function<task<void>(server_exchange&, std::stop_token)>;

    http_server(handler handle, client_limits limits, std::size_t max_connections,
                metrics& counted);

    /// Clients past the limit wait in the kernel's queue, while the oldest connections that have
    /// shown no token are closed. After the stop, responses under way get a moment to end.
    task<void> run(support::descriptor listening, std::stop_token stop);

private:
    task<void> wait_for_room(async::watched& acceptor, std::stop_token stop);
    task<void> serve_connection(support::descriptor socket, std::stop_token stop);
    void count_connection(int change);

    handler handle_;
    client_limits limits_;
    std::size_t max_connections_;
    metrics& metrics_;
    std::size_t connections_ = 0;

    /// The sockets that have shown no token, by the time of their arrival.
    std::set<std::pair<clock::time_point, int>> anonymous_;
    async::flag connection_ended_;
    std::stop_source cut_off_;
};

} // namespace belay::frontends
