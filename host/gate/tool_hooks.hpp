// The two chains of hooks around a tool call.
#pragma once

#include "gate/input.hpp"
#include "gate/plugin_session.hpp"
#include "gate/ruling.hpp"

namespace belay::gate {

/// A call of a known tool, with an input that fits it.
struct valid_call {
    std::string id;
    const gate::tool* tool = nullptr;
    checked_input input;
    std::vector<std::string> hidden; ///< What the deployment's plugins hide.
    std::int64_t batch = 0;
    std::string prompted_by; ///< These two are names of tokens, or empty.
    std::string approved_by;
    std::vector<added_context> contexts;
    bool is_rewritten = false;
    std::string approved_preview; ///< The tool's preview, if the call needed approval.
    json::object state_if_run;    ///< The PreToolUse hooks' patches, by their plugins' names.

    /// What the tool and its hooks are told of the call.
    json::object payload(risk rated) const;
};

struct tool_output {
    std::string content;
    bool is_error = false;
    json::object data;
};

/// Runs PreToolUse. It leaves the final input in `call`, and gives every answer of both passes.
task<std::vector<hook_result>> run_pre_tool_use(plugin_session& session, const registry& offered,
                                                const std::filesystem::path& workspace,
                                                valid_call& call, std::stop_token stop);

/// Runs PostToolUse. It leaves in `output` what the model is to get.
task<std::optional<refusal>> run_post_tool_use(plugin_session& session, const registry& offered,
                                               valid_call& call, risk admitted, tool_output& output,
                                               std::stop_token stop);

} // namespace belay::gate
