// Sends a post, and retries transient failures.
#pragma once

#include <belay/call.hpp>
#include <belay/http.hpp>

#include <atomic>

namespace belay::notify {

/// The longest that `deliver` takes.
inline constexpr std::chrono::seconds delivery_timeout{115};

/// When a channel takes posts again, as its last Retry-After said. All its posts share it.
using channel_pause = std::atomic<std::chrono::steady_clock::time_point>;

/// Gives the last response. A 429 with Retry-After does not count as a retry.
http_response deliver(const call& owner, http_request request, int max_retries,
                      channel_pause& paused_until);

} // namespace belay::notify
