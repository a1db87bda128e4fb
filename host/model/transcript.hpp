// Keeps a conversation's request body up to date, so that each message is serialized once.
#pragma once

#include "model/constrained.hpp"
#include "model/protocol.hpp"

namespace belay::model {

/// Appends the messages that `out` lacks. `reader` is the "PROVIDER/MODEL" that will get them, and
/// `constrained` is null for native tool calling.
void extend_transcript(transcript& out, const conversation& history, const protocol& format,
                       std::string_view reader, const constrained_calling* constrained);

} // namespace belay::model
