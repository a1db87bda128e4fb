// The gate, through which every tool call passes: validation, hooks, decision and execution.
#pragma once

#include "async/semaphore.hpp"
#include "async/time_slice.hpp"
#include "gate/approval.hpp"
#include "gate/scheduler.hpp"
#include "model/reply.hpp"
#include "sandbox/boundaries.hpp"

namespace belay::gate {

/// Appended to the result of an interrupted call that may have had side effects.
inline constexpr std::string_view unknown_effect =
    ". The call is of unknown effect: check what it did before you repeat it.";

/// The result of a denied call. Prompts and users' scripts rely on how it begins.
inline std::string denial_message(std::string_view by, std::string_view reason) {
    return fmt::format("Denied by {}: {}", by, reason);
}

/// The result of a call that a stop or a refusal kept from starting.
inline constexpr std::string_view never_started = "Not run: the run ended before this call.";

/// The rules that all sessions of a deployment share.
struct policy {
    const registry& offered;
    const manifest::permissions& permissions;
    const sandbox::boundaries& boundaries;
    const journal::secret_mask& secrets;

    /// The agent that runs the tools and asks its own user, if that is not Belay. The gate then
    /// only advises it.
    std::string_view external_agent{};
};

struct judged_call {
    valid_call call;
    gate::ruling ruling;
    bool any_hook_failed = false;
};

/// How a call ended, whether or not it ran.
struct call_end {
    std::string content;
    call_status status = call_status::not_run;
    std::optional<gate::ruling> ruling; ///< None if it never reached the hooks.
    std::optional<gate::refusal> refusal;
    std::vector<added_context> contexts;

    bool is_error() const { return status != call_status::ran; }
};

/// Returns once the events so far are on disk. If they cannot be, it stops the call's token.
using journal_sync = std::function<task<void>()>;

class tool_gate {
public:
    /// With no approver, `ask` is a denial. In a dry run, and for another agent's tool, it
    /// stays `ask`.
    tool_gate(const policy& rules, plugin_session& session, approver ask_person,
              journal_sync sync = {});

    const registry& offered() const { return rules_.offered; }

    /// All of the session's calls share it, also those of batches that overlap.
    scheduler& schedule() { return scheduler_; }

    /// The calls that follow were proposed together, before any of them had a result.
    void begin_batch() { ++batch_; }

    /// Decides, and emits `tool_decision`. Fails with what to correct if the call is not valid.
    task<result<judged_call>> judge(const model::tool_call& proposed, std::stop_token stop);

    /// Runs the tool and its PostToolUse hooks if the call was allowed.
    task<call_end> carry_out(judged_call judged, std::stop_token stop);

    /// Runs the PostToolUse hooks on what another agent's tool gave. Fails as `judge` does.
    task<result<call_end>> review(const model::tool_call& done, tool_output output,
                                  std::stop_token stop);

    /// Emits `tool_result`.
    void report(const model::tool_call& proposed, const call_end& end);

private:
    result<valid_call> validate(const model::tool_call& proposed) const;
    void deny_protected_paths(judged_call& judged) const;
    void deny_private_paths(judged_call& judged) const;
    task<void> settle_ask(judged_call& judged, approval_scopes scopes, std::stop_token stop);
    task<approval> ask_person(judged_call& judged, const approval_scopes& scopes,
                              std::stop_token stop);
    task<void> record_start(const judged_call& judged);
    task<void> pace_results();
    task<plugin::call_result> run_tool(const judged_call& judged, std::stop_token stop);

    policy rules_;
    plugin_session& session_;
    approver approver_;
    journal_sync sync_;
    session_grants grants_;
    std::int64_t batch_ = 0;
    scheduler scheduler_{rules_.offered, session_};
    async::semaphore result_turn_{1};
    async::time_slice result_slice_;
};

} // namespace belay::gate
