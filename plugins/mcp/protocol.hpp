// A client's side of the protocol: what to send, and what a server's messages mean.
#pragma once

#include "support/result.hpp"
#include "support/wire/mcp_wire.hpp"

#include <cstdint>

namespace belay::mcp {

inline constexpr std::size_t max_message_bytes = std::size_t{32} << 20;

/// Why a request has no result.
struct rpc_failure {
    enum class kind {
        not_run,   ///< It did not reach the server, or was refused before it ran.
        rejected,  ///< The server answered with a JSON-RPC error.
        lost,      ///< The server may have acted on it.
        abandoned, ///< We stopped waiting.
    };

    kind how;
    std::string message;  ///< It may quote the server: mask and shorten it.
    json::object error{}; ///< For `rejected`.

    bool has_code(int code) const { return any_field(error, "code") == code; }
};

using rpc_result = result<json::object, rpc_failure>;

/// Under the modern revision this adds the `_meta` fields that stand in for a handshake.
json::object make_request(std::int64_t id, std::string_view method, json::object params,
                          std::string_view revision);
json::object initialize_params(std::string_view revision);
json::object cancellation(const json::value& id);

/// The JSON-RPC messages in a line, an event or a body: several if it is a batch, and none if it is
/// something else.
std::vector<json::object> messages_in(std::string_view text);

/// Takes a message that has no `method`.
rpc_result read_response(json::object response);

/// What to do about a message that has a `method`. At most one of the three is set.
struct reaction {
    std::optional<json::object> answer{};
    std::string log_line{};
    std::string progress{};
    json::value progress_token{};
};

reaction react_to(const json::object& message);

/// The revision to speak, from the outcome of `server/discover`. A server that does not understand
/// that request is offered the newest legacy one. Fails if there is none in common.
result<std::string> choose_revision(const rpc_result& discovery);

} // namespace belay::mcp
