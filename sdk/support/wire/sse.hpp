// Server-sent events, from bytes that may be split anywhere.
#pragma once

#include "support/result.hpp"

#include <optional>
#include <string>
#include <vector>

namespace belay::support {

struct sse_event {
    std::string type; ///< Empty if the server named none.
    std::string data;
};

/// Takes LF, CR and CRLF, and skips comments and events with no data.
class sse_parser {
public:
    explicit sse_parser(std::size_t max_event_bytes) : max_event_bytes_(max_event_bytes) {}

    /// The events that these bytes complete. Fails once an event passes the limit.
    result<std::vector<sse_event>> feed(std::string_view bytes);

    /// At the stream's end: a last event that no blank line followed. It may have been cut.
    std::optional<sse_event> finish();

    /// For reconnecting: the id of the last whole event, and the delay that the server asked for.
    const std::string& last_id() const { return last_id_; }
    std::optional<unsigned> retry_ms() const { return retry_ms_; }

private:
    void read_field();
    std::optional<sse_event> take_event();

    std::size_t max_event_bytes_;
    std::string line_;
    sse_event event_;
    std::string id_;
    std::string last_id_;
    std::optional<unsigned> retry_ms_;
    bool first_line_ = true;
    bool after_cr_ = false;
};

} // namespace belay::support
