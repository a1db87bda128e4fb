// The server's sessions. One that runs here is in memory; any other is only in the store.
#pragma once

#include "frontends/http/live_session.hpp"
#include "frontends/http/notifier.hpp"

namespace belay::frontends {

enum class session_state { queued, running, awaiting_approval, idle, interrupted };

struct session_summary {
    std::string id;
    session_state state;
    json::object result; ///< Only when it is idle.
    json::array approvals;

    bool is_over() const { return state >= session_state::idle; }
    json::object to_json() const;
};

/// Await `drain` before it is destroyed.
class session_table {
public:
    session_table(runtime::reloader& deployments, store::backend& stored, std::size_t max_in_flight,
                  clock::duration approval_timeout, metrics& counted);

    using started = api_result<std::shared_ptr<live_session>>;

    /// Runs a client's prompt in the session with this id, or with none in a new one.
    task<started> prompt(std::string id, run_request request);

    /// Runs it in a session that the caller has opened.
    task<started> start(store::open_session stored, run_request request);

    /// Null unless it is in memory.
    std::shared_ptr<live_session> find(std::string_view id) const;

    /// For an alert that shares another's diagnosis, it describes the other alert's session.
    task<api_result<session_summary>> describe(std::string id);

    /// Up to `limit` sessions whose ids sort before `before` (any, if that is empty), newest first.
    task<api_result<json::object>> list(std::string before, std::size_t limit);

    /// The calls that wait for a person, on any server.
    task<api_result<json::array>> approvals();

    /// These two reach a session on whichever server runs it, and return once the effect is stored.
    /// They fail with 404 if it is not running.
    task<api_result<void>> cancel(std::string id);
    task<api_result<void>> answer_approval(std::string id, std::string call_id, bool approved,
                                           std::string user);

    store::backend& stored() { return store_; }
    std::size_t in_flight() const { return in_flight_; }
    std::size_t approvals_pending() const;
    bool is_draining() const { return is_draining_; }

    /// How many more sessions may start now.
    std::size_t room() const;

    /// Stopped when the server cancels all sessions.
    std::stop_token shutdown() const { return shutdown_.get_token(); }

    /// Starts no more, and waits for those in flight. At the deadline or the stop it cancels them.
    task<void> drain(clock::time_point deadline, std::stop_token stop);

private:
    task<api_result<store::open_session>> open_for_prompt(std::string id);
    runtime::session_options options_for(const std::shared_ptr<runtime::deployment>& deployed,
                                         const std::string& id, const run_request& request);
    task<void> run(std::shared_ptr<live_session> session, run_request request);
    std::optional<session_summary> view_of_live(std::string_view id) const;
    task<api_result<session_summary>> describe_stored(std::string id);
    task<api_result<void>> send_command(json::object command);
    task<api_result<void>> run_command(json::object command);
    task<json::object> reply_to(json::object command);

    runtime::reloader& deployments_;
    store::backend& store_;
    std::size_t max_in_flight_;
    clock::duration approval_timeout_;
    metrics& metrics_;
    notifier notifier_;
    std::map<std::string, std::shared_ptr<live_session>, std::less<>> live_;
    std::size_t in_flight_ = 0; // Sessions that are opening, or have no result yet.
    async::task_group running_;
    bool is_draining_ = false;
    std::stop_source shutdown_;
};

problem problem_of(const store::session_error& error);

} // namespace belay::frontends
