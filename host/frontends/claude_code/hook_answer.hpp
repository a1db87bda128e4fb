// Passes one Claude Code event through the gate, and answers in Claude Code's format.
#pragma once

#include "frontends/claude_code/foreign_session.hpp"
#include "frontends/claude_code/hook_request.hpp"

namespace belay::frontends {

/// The answer to print if the hook fails: it withholds a tool's result. Other events are blocked by
/// the exit code.
json::object answer_on_failure(const hook_request& request);

/// Fails if the call is not valid. Without `may_allow`, an allowed call gets no decision.
task<result<json::object>> answer_request(const hook_request& request, foreign_session& session,
                                          bool may_allow, std::stop_token stop);

} // namespace belay::frontends
