// One step's question to the model, kept within its context.
#pragma once

#include "model/chain.hpp"

namespace belay::agent {

/// Streams the reply, and emits its `assistant` event. `history` must be a reader of `events`.
/// A failure says what each model did, and how to mend it.
task<result<model::reply>> next_reply(model::chain& models, model::conversation& history,
                                      journal::event_stream& events, std::stop_token stop);

} // namespace belay::agent
