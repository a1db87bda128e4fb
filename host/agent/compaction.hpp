// Shortens a history by emitting `compaction`, which the history then reads like any other event.
#pragma once

#include "model/chain.hpp"

namespace belay::agent {

/// The size to which `movable_bytes` must shrink, or nothing if the history is not near the model's
/// context limit.
std::optional<std::size_t> compaction_budget(const model::conversation& history,
                                             const model::provider& model);

/// Compacts to within `budget`. If `model` cannot write a summary, an outline stands in for it.
/// False if there is nothing left to take out, or it was stopped.
task<bool> compact(model::provider& model, model::conversation& history,
                   journal::event_stream& events, std::size_t budget, std::string reason,
                   std::stop_token stop);

/// The same for the user's `/compact`: to about a quarter, with whole reminders.
task<bool> compact_on_request(model::provider& model, model::conversation& history,
                              journal::event_stream& events, std::stop_token stop);

/// Takes all reasoning out of the history. False if there was none.
bool drop_reasoning(const model::conversation& history, journal::event_stream& events,
                    std::string_view reason);

} // namespace belay::agent
