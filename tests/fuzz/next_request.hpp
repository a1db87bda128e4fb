#pragma once

#include "model/transcript.hpp"

namespace belay::fuzz {

/// Requires that the request which would follow this history is JSON.
void check_next_request(const model::protocol& format, const model::conversation& history,
                        const model::constrained_calling* constrained = nullptr);

} // namespace belay::fuzz
