// One conversation or call: its events, and everything that reads them.
#pragma once

#include "gate/observers.hpp"
#include "journal/writer.hpp"
#include "model/spend.hpp"
#include "runtime/deployment.hpp"

namespace belay::runtime {

struct session_options {
    std::string resume;       ///< A stored session's id or file. Empty for a new session.
    bool takes_prose = false; ///< An `output_schema` is offered, and not demanded.
    bool dry_run = false;     ///< Only decisions are wanted, and nothing is stored.
    gate::approver ask_person;
    journal::event_stream::reader watch;
    std::string_view origin; ///< For `session_start`. Only the server sets it.
};

/// Await `close` before it is destroyed.
class session {
public:
    /// Emits `session_start`.
    static result<std::unique_ptr<session>> open(deployment& deployed, session_options options);

    /// Runs the agent on a prompt, and emits `result`. The deployment's models must be connected.
    task<gate::outcome> run(std::string prompt, std::stop_token cancel);

    /// One call through the gate, with no model.
    task<gate::call_end> call(const model::tool_call& proposed, std::stop_token cancel);

    /// The gate's decision; none if the call is not valid.
    task<std::optional<gate::judged_call>> explain(const model::tool_call& proposed,
                                                   std::stop_token cancel);

    /// Shortens the history to about a quarter.
    task<result<void>> compact(std::stop_token cancel);

    const std::string& id() const { return events_.session_id(); }
    const model::spend& spent() const { return spent_; }

    /// Returns once every event so far is on disk. A failure also stops the session's work.
    task<result<void>> sync();

    /// Lets the observers finish.
    task<void> close(std::stop_token cancel);

private:
    struct storage {
        std::string id;
        std::optional<journal::writer> file;
        journal::contents found;
    };

    static result<storage> open_storage(const deployment& deployed, const session_options& options);
    session(deployment& deployed, storage stored, session_options options);
    void remember(const json::object& event);
    void store(const journal::event& event);
    void stop_unrecorded(const failure& why);
    task<void> sync_before_effect();
    void recover(const journal::contents& stored);
    void note(std::string_view text);
    void emit_result(const gate::ending& end, std::int64_t steps);

    deployment& deployment_;
    std::optional<journal::writer> journal_;
    journal::event_stream events_;
    gate::plugin_session plugins_;
    gate::tool_gate gate_;
    gate::observers observers_;
    model::conversation history_;
    model::spend spent_;
    std::string_view prompt_source_ = "new";
    bool takes_prose_;
    bool had_effects_ = false;

    /// Stopped when the journal fails: what is not recorded must not happen.
    std::stop_source unrecorded_;
    std::optional<failure> journal_failure_;
};

} // namespace belay::runtime
