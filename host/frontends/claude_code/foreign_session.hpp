// A session that another agent runs, opened for one event. Each event runs in a new process.
#pragma once

#include "gate/turn_hooks.hpp"
#include "journal/writer.hpp"
#include "runtime/session.hpp"

namespace belay::frontends {

/// A file lock serializes the processes of one session, as the gate judges one call at a time. The
/// state that they share is in a small file beside the journal, so none has to read the journal.
class foreign_session {
public:
    /// Blocks until it has the session's lock. `id` must be safe as a file name, and `rules` must
    /// outlive the session. Await `close` before it is destroyed.
    static result<std::unique_ptr<foreign_session>>
    open(runtime::deployment& deployed, const gate::policy& rules, const std::string& id);

    const runtime::deployment& deployed() const { return deployment_; }
    gate::plugin_session& plugins() { return session_->plugins(); }
    gate::tool_gate& gate() { return session_->tool_gate(); }
    bool is_new() const { return is_new_; }

    /// How often Stop hooks have sent the agent back. It is kept for the next process.
    std::int64_t& continuations() { return continuations_; }

    /// The `text` of each event of this type that this process has emitted.
    const std::vector<std::string>& texts_of(event_type type) { return texts_[type]; }

    /// A line for each hook that failed, unless the manifest says to ignore it.
    const std::string& blocking_failures() const { return blocking_failures_; }

    void emit_result(const gate::ending& end);

    /// Lets the observers finish. Fails if anything could not be stored.
    task<result<void>> close(std::stop_token cancel);

private:
    struct storage {
        std::filesystem::path folder;
        support::descriptor turn; ///< Holds the lock.
        json::object last_event;
        json::object carried;
    };

    foreign_session(runtime::deployment& deployed, const gate::policy& rules, storage stored,
                    journal::writer file);
    void on_event(const journal::event& event);
    result<void> save_carried();

    runtime::deployment& deployment_;
    storage stored_;
    std::unique_ptr<runtime::session> session_;
    bool is_new_;

    json::object states_; // By plugin.
    std::int64_t continuations_;
    std::map<event_type, std::vector<std::string>> texts_;
    std::string blocking_failures_;
};

} // namespace belay::frontends
