// The options of `serve`.
#pragma once

#include "cli/commands.hpp"

namespace belay::cli {

struct serve_options : common_options {
    std::string listen = "127.0.0.1:8080";
    std::string store;
    std::int64_t max_sessions = 3000;
    std::int64_t max_connections = 6000;
    std::int64_t max_children = 128;
    std::int64_t max_body_bytes = 1 << 20;
    double client_timeout_s = 30;
    double approval_timeout_s = 300;
    double drain_s = 25;

    std::vector<option> all();
    result<void> check_bounds();

    /// Raises the limit on descriptors to what the bounds need. If the hard limit is too low, it
    /// lowers the bounds, since a 429 is better than a failed session, and gives a warning.
    std::optional<std::string> claim_descriptors();

private:
    std::vector<option> bounds();
};

/// BELAY_TOKEN, or empty. Call it before a deployment removes the variable from the environment.
result<std::string> read_server_token();

} // namespace belay::cli
