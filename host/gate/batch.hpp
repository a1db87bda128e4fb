// The calls of one reply.
#pragma once

#include "gate/gate.hpp"

namespace belay::gate {

/// Runs neighbouring `read` calls together and the others alone, as it does calls that update a
/// plugin's state. Each call gets a `tool_result`,
/// in the given order, also after a refusal or a stop.
task<std::vector<call_end>> run_batch(tool_gate& gate, std::span<const model::tool_call> calls,
                                      std::stop_token stop);

} // namespace belay::gate
