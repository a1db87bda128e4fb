// A session's events as server-sent events.
#pragma once

#include "frontends/http/exchange.hpp"
#include "frontends/http/session_table.hpp"

namespace belay::frontends {

/// Sends the stored events whose `seq` is above `after`, and then, if the session is `live`, all
/// that follow, up to its `result`. A slow client holds up nobody: it falls back to the journal,
/// and misses only events that are not stored.
task<void> feed_events(exchange& client, stored_session stored, std::shared_ptr<live_session> live,
                       std::int64_t after, std::stop_token stop);

} // namespace belay::frontends
