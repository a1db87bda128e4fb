// A session while it runs one prompt, with all that clients may wait for. Loop thread only.
#pragma once

#include "frontends/http/problem.hpp"
#include "runtime/session.hpp"

#include <list>

namespace belay::frontends {

struct run_request {
    std::string prompt;
    std::string user; ///< The name of the token that sent it.

    /// If set, nothing runs, and the session gets this as its result.
    std::optional<gate::ending> ending;
    std::string why_no_model; ///< See `runtime::session_options`.
    runtime::postponer postpone;
    journal::event_stream::reader watch;
};

class live_session {
public:
    using readers = std::list<journal::event_stream::reader>;

    live_session(std::shared_ptr<runtime::deployment> deployed, clock::duration approval_timeout)
        : deployment_(std::move(deployed)), approval_timeout_(approval_timeout) {}

    /// `options` need no approver and no watcher.
    task<result<void>> open(store::open_session stored, runtime::session_options options);

    /// Runs until the result is stored. Call it once after `open`, and then `close`.
    task<void> run(run_request request, std::stop_token shutdown);

    /// Lets the observers finish, and releases the journal.
    task<void> close(std::stop_token shutdown);

    /// Returns once the prompt, or the hooks' refusal of it, is synced to the store.
    task<api_result<void>> acknowledge();

    /// Returns once the decision is stored.
    task<api_result<void>> answer_approval(std::string call_id, bool approved, std::string user);

    void cancel();
    bool was_cancelled() const { return cancel_.stop_requested(); }

    /// See `store::session_writer`.
    task<result<void>> flush();
    task<api_result<void>> sync();

    /// `read` gets each further event until it is removed.
    readers::iterator add_reader(journal::event_stream::reader read);
    void remove_reader(readers::iterator added) { readers_.erase(added); }

    const std::string& id() const { return id_; }

    /// Its `result` event. Empty until there is one, and if the run was postponed.
    const json::object& ending() const { return ending_; }

    /// `ended` is raised when the run is over, and `released` once the session can be reopened.
    async::flag& ended() { return ended_; }
    async::flag& released() { return released_; }

    /// The calls that wait for a person, each as its `approval_request` and the tool's `preview`.
    json::array approvals() const;

private:
    struct pending_approval {
        json::object request; ///< With credentials masked, as in the journal.
        gate::approval answer;
        bool is_open = true;
        async::flag answered;
        async::flag decided;
    };

    void on_event(const journal::event& event);
    task<gate::approval> ask_person(const gate::approval_request& request, std::stop_token stop);

    std::shared_ptr<runtime::deployment> deployment_;
    clock::duration approval_timeout_;
    std::string id_;
    std::shared_ptr<runtime::session> session_; // Shared with those who wait for the store.
    result<void> last_sync_;
    std::stop_source cancel_;
    readers readers_;
    std::map<std::string, std::shared_ptr<pending_approval>, std::less<>> approvals_;
    std::shared_ptr<pending_approval> last_asked_;
    bool has_prompt_ = false;
    bool prompt_is_synced_ = false;
    bool needs_final_sync_ = false; // An approval or a cancel came, so `close` must sync.
    json::object ending_;
    async::flag prompt_settled_;
    async::flag ended_;
    async::flag released_;
};

} // namespace belay::frontends
