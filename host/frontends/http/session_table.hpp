// The server's sessions. One that runs is in memory; any other is only its journal.
#pragma once

#include "frontends/http/live_session.hpp"
#include "frontends/http/metrics.hpp"
#include "frontends/http/session_owner.hpp"
#include "frontends/http/stored_session.hpp"

namespace belay::frontends {

/// Await `drain` before it is destroyed.
class session_table {
public:
    session_table(runtime::deployment& deployed, std::size_t max_in_flight,
                  clock::duration approval_timeout, metrics& counted);

    /// Runs the prompt in a new session, or in the stored one with this id. Nothing of the run
    /// happens before the caller next waits.
    api_result<std::shared_ptr<live_session>> start(std::string prompt, const std::string& id = {});

    /// Null unless it is in memory.
    std::shared_ptr<live_session> find(std::string_view id) const;

    /// A session that no server began does not exist here.
    api_result<stored_session> open_stored(std::string_view id) const;

    /// Its `id`, `state`, `result` and `approvals`.
    api_result<json::object> describe(std::string_view id) const;

    /// Up to `limit` sessions whose ids sort before `before` (any, if that is empty), newest first.
    task<api_result<json::object>> list(std::string before, std::size_t limit) const;

    std::size_t in_flight() const { return in_flight_; }
    std::size_t approvals_pending() const;
    bool is_draining() const { return is_draining_; }

    /// Whether the server, and no client, has cancelled the sessions.
    bool has_cut_off() const { return has_cut_off_; }

    /// Starts no more, and waits for those in flight. At the deadline or the stop it cancels them.
    task<void> drain(clock::time_point deadline, std::stop_token stop);

private:
    task<void> run(std::shared_ptr<live_session> session, std::string prompt);

    runtime::deployment& deployment_;
    std::size_t max_in_flight_;
    clock::duration approval_timeout_;
    metrics& metrics_;
    session_owner owner_;
    std::map<std::string, std::shared_ptr<live_session>, std::less<>> live_;
    std::size_t in_flight_ = 0; // Those of `live_` that have no result yet.
    async::task_group running_;
    bool is_draining_ = false;
    bool has_cut_off_ = false;
};

} // namespace belay::frontends
