// The server side of the Model Context Protocol, in its modern and legacy revisions.
#pragma once

#include "gate/gate.hpp"

#include <variant>

namespace belay::frontends {

struct mcp_call {
    json::value id;
    std::string tool;
    json::object arguments;
    json::value progress_token; ///< Null if the client wants no progress.
    bool is_modern = false;
};

struct mcp_cancellation {
    json::value id;
};

/// Nothing, a response that is ready to send, or work.
using mcp_step = std::variant<std::monostate, json::object, mcp_call, mcp_cancellation>;

/// Keeps no state between messages, so a client may use modern and legacy revisions together.
class mcp_protocol {
public:
    mcp_protocol(const gate::policy& rules, std::string_view version);

    mcp_step read(const json::value& message) const;
    json::object respond(const mcp_call& call, const gate::call_end& end) const;

private:
    mcp_step read_request(const json::value& id, std::string_view method,
                          const json::object& params) const;
    json::object succeed(const json::value& id, json::object fields, bool is_modern) const;

    gate::policy rules_;
    json::object server_info_;
    json::array tools_;
};

} // namespace belay::frontends
