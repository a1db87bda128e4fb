// Sends a post, and retries transient failures.
#pragma once

#include <belay/call.hpp>
#include <belay/http.hpp>

namespace belay::notify {

/// The longest that `deliver` takes.
inline constexpr std::chrono::seconds delivery_timeout{115};

/// Gives the last response. A 429 with Retry-After does not count as a retry.
http_response deliver(const call& owner, http_request request, int max_retries);

} // namespace belay::notify
