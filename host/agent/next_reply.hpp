// One step's request to the model, with compaction, retries and fallback.
#pragma once

#include "model/chain.hpp"

#include <functional>

namespace belay::agent {

/// Streams the reply, and emits its `assistant` event. `history` must be a reader of `events`.
/// A failure says what each model did, and how to fix it. A summary is paid for too, so
/// `over_budget` is asked after each compaction; if it says yes, this fails with no more requests.
task<result<model::reply>> next_reply(model::chain& models, model::conversation& history,
                                      journal::event_stream& events, std::stop_token stop,
                                      std::function<bool()> over_budget = {});

} // namespace belay::agent
