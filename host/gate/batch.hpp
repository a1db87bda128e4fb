// The calls of one reply.
#pragma once

#include "gate/gate.hpp"

namespace belay::gate {

/// Runs the calls as the gate's scheduler allows. Each gets a `tool_result`, in the given order,
/// also after a refusal or a stop.
task<std::vector<call_end>> run_batch(tool_gate& gate, std::span<const model::tool_call> calls,
                                      std::stop_token stop);

} // namespace belay::gate
