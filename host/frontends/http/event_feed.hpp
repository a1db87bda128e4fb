// A session's events as server-sent events.
#pragma once

#include "frontends/http/exchange.hpp"
#include "frontends/http/session_table.hpp"

namespace belay::frontends {

/// Sends the stored events whose `seq` is above `after`, and then all that follow, until the
/// session is neither queued nor running. A slow client never blocks the session: it reads from the
/// store instead, and misses only live-only events. The same goes for a session that runs on
/// another server. The stream is cut off once `is_allowed` returns false.
task<void> feed_events(server_exchange& client, session_table& sessions, std::string id,
                       std::int64_t after, std::function<bool()> is_allowed, std::stop_token stop);

} // namespace belay::frontends
