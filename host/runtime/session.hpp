// One conversation or call: its events, and everything that reads them.
#pragma once

#include "gate/observers.hpp"
#include "model/spend.hpp"
#include "runtime/deployment.hpp"
#include "store/session_store.hpp"

namespace belay::runtime {

struct session_options {
    std::string resume;       ///< A stored session's id or file. Empty for a new session.
    bool takes_prose = false; ///< Prose is accepted even with an `output_schema`.
    bool dry_run = false;     ///< Only decisions are wanted, and nothing is stored.
    gate::approver ask_person;
    journal::event_stream::reader watch;

    // For `session_start`. Only the server sets these.
    std::string_view origin;
    std::string prompted_by;

    /// If not empty, no model is asked, and the session gets this text as a `note`.
    std::string why_no_model;

    /// Called when an observer fails after the run's end, where no event can say so.
    std::function<void(const gate::hook&)> on_late_hook_failure;

    /// Called just before `result` is stored, with the `seq` of the last stored event. True if the
    /// caller will deliver that result to each hook for which `is_result_observer` holds.
    std::function<task<bool>(std::int64_t last_seq)> before_result;
};

/// Returns a reason if a run with this ending is to be retried later. The session then gets a
/// `note` with that reason, and no `result`.
using postponer = std::function<std::optional<std::string>(const gate::ending&)>;

/// Await `close` before it is destroyed.
class session {
public:
    /// Keeps it in the state folder. Emits `session_start`.
    static result<std::unique_ptr<session>> open(deployment& deployed, session_options options);

    /// The same for a session from any store. It lets other sessions run while a long one loads.
    static task<result<std::unique_ptr<session>>>
    open(deployment& deployed, store::open_session stored, session_options options);

    /// For a caller that runs the hooks and the gate itself, under these rules. It emits nothing,
    /// and keeps no history for a model. `rules` must outlive it.
    static std::unique_ptr<session> attach(deployment& deployed, const gate::policy& rules,
                                           store::open_session stored, journal::chain_end after);

    /// The same as a dry run that nothing stores or observes. It needs no `close`.
    static std::unique_ptr<session> scratch(deployment& deployed, const gate::policy& rules);

    ~session();

    /// Runs the agent on a prompt, and emits `result`. The deployment's models must be connected.
    task<gate::turn_outcome> run(std::string prompt, std::stop_token cancel,
                                 postponer postpone = {});

    /// Emits this `result` in place of a run.
    task<void> end_without_running(gate::ending end);

    /// One call through the gate, with no model.
    task<gate::call_end> call(const model::tool_call& proposed, std::stop_token cancel);

    /// The gate's decision; none if the call is not valid.
    task<std::optional<gate::judged_call>> explain(const model::tool_call& proposed,
                                                   std::stop_token cancel);

    /// Shortens the history to about a quarter.
    task<result<void>> compact(std::stop_token cancel);

    const std::string& id() const { return events_.session_id(); }
    const model::spend& spent() const { return spent_; }

    // For callers of `attach` and `scratch`.
    journal::event_stream& events() { return events_; }
    gate::plugin_session& plugins() { return plugins_; }
    gate::tool_gate& tool_gate() { return gate_; }

    // See `store::session_writer`. A failure also stops the session's work.
    task<result<void>> flush();
    task<result<void>> sync();

    void publish_approvals(const json::array& waiting) { journal_->publish_approvals(waiting); }

    /// Lets the observers finish. Those of an attached session get no `session_end`: it goes on.
    task<void> close(std::stop_token cancel);

private:
    enum class mode { agent, attached, scratch };

    session(deployment& deployed, const gate::policy& rules, mode kind, store::open_session& stored,
            journal::chain_end after, session_options& options);
    static std::unique_ptr<session> for_agent(deployment& deployed, store::open_session& stored,
                                              session_options& options);
    void begin(const journal::contents& stored, session_options& options);
    void remember(const json::object& event);
    void record(const journal::event& event);
    void on_journal_failure(const failure& why);
    task<void> sync_before_effect();
    void recover(const journal::contents& stored);
    void note(std::string_view text);
    void stop_recording_hook_failures();
    task<void> emit_result(const gate::ending& end, std::int64_t steps);

    deployment& deployment_;
    mode mode_;
    std::unique_ptr<store::session_writer> journal_; // Null in a dry run.
    journal::event_stream events_;
    gate::plugin_session plugins_;
    gate::tool_gate gate_;
    gate::observers observers_;
    model::conversation history_;
    model::spend spent_;
    std::string_view prompt_source_ = "new";
    bool takes_prose_;
    bool uses_models_;
    bool had_effects_ = false;
    std::function<void(const gate::hook&)> on_late_hook_failure_;
    std::function<task<bool>(std::int64_t)> before_result_;
    std::int64_t last_seq_ = 0;
    std::string result_line_; // Kept from the observers until it is stored.

    /// Stopped when the journal fails, so that no work runs unrecorded.
    std::stop_source journal_failed_;
    std::optional<failure> journal_failure_;
};

} // namespace belay::runtime
