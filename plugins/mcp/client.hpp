// The client of one server. It reconnects when the server fails.
#pragma once

#include "catalog.hpp"
#include "connection.hpp"

#include <belay/answer.hpp>
#include <belay/call.hpp>

#include <condition_variable>
#include <mutex>
#include <thread>

namespace belay::mcp {

class client {
public:
    client(const services& host, settings server) : host_(host), server_(std::move(server)) {}

    /// Connects, and gives the server's tools. Call it first, and once.
    result<json::array> start();

    bool mirrors_headers() const { return mirrors_headers_; }

    /// Calls may overlap. If the server has failed since the last one, it is started again first.
    tool_result call(const remote_tool& tool, const tool_call& call);

private:
    using connection_result = result<std::shared_ptr<connection>>;

    connection_result connect(const request_options& options);
    connection_result healthy_connection(const std::stop_token& stop);
    void reconnect(const std::stop_token& stop);

    services host_;
    const settings server_;
    bool probes_ = server_.probe;
    bool mirrors_headers_ = false;

    std::mutex mutex_;
    std::condition_variable_any reconnected_;
    connection_result connection_;
    bool is_reconnecting_ = false;
    unsigned reconnections_ = 0;
    int abandoned_in_a_row_ = 0;

    /// Reconnecting has its own thread, so that it continues if the call that caused it is
    /// cancelled.
    std::jthread reconnector_;
};

} // namespace belay::mcp
