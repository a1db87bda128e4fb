// The two chains of hooks around a turn: UserPromptSubmit and Stop.
#pragma once

#include "gate/plugin_session.hpp"
#include "model/reply.hpp"

namespace belay::gate {

enum class turn_outcome { answer, refusal, limit, error, cancelled };

std::string_view name_of(turn_outcome ended);

/// How a turn ends.
struct ending {
    gate::turn_outcome outcome = turn_outcome::answer;
    std::string text;                     ///< Only of an answer.
    json::value output;                   ///< Only of an answer.
    std::optional<gate::refusal> refusal; ///< Only of a refusal.
    std::string error;                    ///< Why, for an error or a limit.
    bool no_model = false;                ///< The answer is the Stop hooks' alone.
    bool unchecked = false; ///< The answer is prose, in place of an output that hooks complete.

    /// Its part of a `result` event.
    json::object to_json() const;
};

inline ending refused(refusal why) {
    return {.outcome = turn_outcome::refusal, .refusal = std::move(why)};
}

inline ending cut_short(turn_outcome how, std::string why) {
    return {.outcome = how, .error = std::move(why)};
}

/// The calls that one UserPromptSubmit hook wants made before the model's first turn.
struct proposal {
    std::string by;
    std::vector<model::tool_call> calls;
};

/// Emits the prompt as the hooks left it, and their context. A refused prompt is not stored.
/// Their calls go to `proposals`, if the caller runs tools.
task<std::optional<refusal>> submit_prompt(plugin_session& session, const registry& offered,
                                           std::string prompt, std::string_view source,
                                           std::stop_token stop,
                                           std::vector<proposal>* proposals = nullptr);

/// Runs the Stop hooks, which may change `end`. If one answers `continue`, the remaining hooks are
/// skipped and its reason is returned. `facts` are the payload's fields that no hook can change.
task<std::optional<added_context>> run_stop_hooks(plugin_session& session, const registry& offered,
                                                  ending& end, json::object facts,
                                                  std::stop_token stop);

} // namespace belay::gate
