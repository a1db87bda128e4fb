// The agent loop: ask the model, run its calls, stop when it is done.
#pragma once

#include "agent/structured_output.hpp"
#include "agent/turn_counters.hpp"
#include "model/chain.hpp"

namespace belay::agent {

/// What a turn borrows from its deployment and its session.
struct turn_parts {
    model::chain* models; ///< Null if the chain is only `none`.
    model::conversation& history;
    gate::plugin_session& plugins;
    gate::tool_gate& gate;
    const structured_output* output; ///< Null without an `output_schema`.
    const manifest::limits& limits;
    const model::spend& spent;
    bool takes_prose; ///< Prose is accepted in place of structured output, as in a chat.

    /// Set if the chain ends in `none`: the name of the model before it, if there is one.
    std::optional<std::string> before_none;
};

/// One prompt, from its hooks to the Stop hooks.
class turn {
public:
    explicit turn(const turn_parts& parts);

    task<gate::ending> run(std::string prompt, std::string_view source, std::stop_token cancel);

    std::int64_t steps() const { return counters_.steps(); }

private:
    // No ending means that the model is to be asked again.
    using maybe_ending = std::optional<gate::ending>;

    task<gate::ending> loop(std::string prompt, std::string_view source, std::stop_token cancel);
    task<maybe_ending> run_proposal(const gate::proposal& proposed);
    task<maybe_ending> step();
    gate::ending after_model_failure(const std::string& reason);
    task<maybe_ending> run_calls(std::span<const model::tool_call> calls);
    maybe_ending read_closing_call(const model::tool_call& closing);
    maybe_ending read_closing_text(const model::reply& reply);
    maybe_ending send_back(const gate::added_context& reason);
    maybe_ending use_continuation(std::string_view reason);
    task<maybe_ending> run_stop_hooks_on(gate::ending end, std::stop_token cancel);
    gate::ending check_answer(gate::ending end) const;
    task<void> enforce_time_limit(double seconds);

    /// Stops the running work, and sets the turn's ending unless an earlier interrupt did.
    void interrupt(gate::ending why);

    turn_parts parts_;
    turn_counters counters_;
    std::stop_source work_;
    maybe_ending interruption_;
};

} // namespace belay::agent
