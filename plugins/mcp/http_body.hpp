// The messages in an HTTP reply, which is JSON or server-sent events as the server likes.
#pragma once

#include "protocol.hpp"

#include "support/wire/sse.hpp"

namespace belay::mcp {

class http_body {
public:
    /// Takes the stream service's `head`. Until then the status is 0.
    void begin(std::string_view head);

    /// The messages that these bytes complete. Fails on a message over the limit.
    result<std::vector<json::object>> feed(std::string_view bytes);
    std::vector<json::object> finish();

    int status() const { return field_or(head_, "status", 0); }
    bool is_success() const { return status() / 100 == 2; }
    std::string_view header(std::string_view lower_case_name) const;
    const support::sse_parser& events() const { return events_; }
    bool can_be_resumed() const { return has_events_ && !is_too_long_; }

    /// An error need not have an id, and an HTTP error has no result.
    bool is_response_to(const json::value& id, const json::object& message) const;

    /// The error for a reply that ended without a JSON-RPC response.
    rpc_failure unanswered() const;

private:
    json::object head_;
    bool has_events_ = false;
    bool is_too_long_ = false;
    support::sse_parser events_{max_message_bytes};
    std::string text_;
};

} // namespace belay::mcp
