// A reply as a server sent it, and the checks that it passes before the loop acts on it.
#pragma once

#include "model/conversation.hpp"
#include "model/spend.hpp"

namespace belay::model {

struct draft_call {
    std::string id;
    std::string name;
    std::string arguments; ///< Every fragment, joined.
    json::object opaque;
    std::string defect; ///< Set if a replayed call had malformed arguments.
};

struct draft {
    std::string text;
    std::vector<draft_call> calls;
    json::object opaque; ///< Reasoning and signatures, to go back as they came.
    bool cut_short = false;
    bool filled_context = false; ///< It was cut short by the context limit.
    std::string correction;
    std::optional<std::string> refusal;

    std::optional<usage> used;
    std::optional<double> cost_usd;
    std::string request_id;
    std::string system_fingerprint;  ///< How a Chat Completions server names itself.
    bool is_declared_answer = false; ///< A constrained reply said that `text` is its answer.
};

/// A reply, and the two halves of its `assistant` event.
struct finished_reply {
    reply parsed;
    json::object content; ///< `text`, `tool_calls` and the like.
    json::object charge;  ///< `model`, `usage`, `cost_usd` and the like.
    bool filled_context = false;
};

/// What to tell a model whose reply is cut short, is empty or writes a call as text; empty for any
/// other reply. `output_limit` is the request's, in tokens, or 0.
std::string correction_for(const draft& sent, const request_prefix& prefix,
                           std::int64_t output_limit);

/// The evidence in the reply that its model cannot make native tool calls; empty if there is none.
std::string_view native_calling_failure(const reply& parsed, const conversation& history);

/// Reads the arguments and gives each call an id of its own. A refusal or a correction leaves no
/// call.
finished_reply finish_reply(draft sent, const conversation& history);

} // namespace belay::model
