// One server, through as many connections as it takes.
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
    using link = result<std::shared_ptr<connection>>;

    link connect(const request_options& options);
    link sound_link(const std::stop_token& stop);
    void renew_link(const std::stop_token& stop);

    services host_;
    const settings server_;
    bool probes_ = server_.probe;
    bool mirrors_headers_ = false;

    std::mutex mutex_;
    std::condition_variable_any renewed_;
    link link_;
    bool is_renewing_ = false;
    unsigned renewals_ = 0;
    int abandoned_in_a_row_ = 0;

    /// On a thread of its own, a start can outlast the call that needed it, and serve the next.
    std::jthread renewer_;
};

} // namespace belay::mcp
