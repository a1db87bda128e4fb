// A deployment's tools for one MCP client, as one session.
#pragma once

#include "runtime/deployment.hpp"

namespace belay::frontends {

struct mcp_channel {
    int input; ///< A pipe, a socket, a terminal or a file.

    /// Sends one line. False if nobody reads it any more.
    std::function<bool(std::string_view)> send;
};

/// Returns once the input has ended and every call is answered. A stop, or a client that has gone,
/// cancels the calls. Fails if the session cannot be opened.
task<result<void>> serve_mcp(runtime::deployment& deployed, std::string_view version,
                             mcp_channel client, std::stop_token stop);

} // namespace belay::frontends
