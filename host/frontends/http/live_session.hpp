// A session while it runs one prompt, with all that clients may wait for. Loop thread only.
#pragma once

#include "frontends/http/problem.hpp"
#include "runtime/session.hpp"

#include <list>

namespace belay::frontends {

class live_session {
public:
    using readers = std::list<journal::event_stream::reader>;

    explicit live_session(clock::duration approval_timeout) : approval_timeout_(approval_timeout) {}

    /// An empty `resume` makes a new session.
    result<void> open(runtime::deployment& deployed, const std::string& resume);

    /// Runs the prompt, and lets go of the journal. Call it once, after `open`.
    task<void> run(std::string prompt);

    /// Returns once the prompt, as its hooks left it, or else their refusal, is on disk.
    task<api_result<void>> acknowledge();

    /// Returns once the decision is on disk.
    task<api_result<void>> answer_approval(std::string call_id, bool approved);

    void cancel();

    /// `read` gets each further event until it is removed.
    readers::iterator add_reader(journal::event_stream::reader read);
    void remove_reader(readers::iterator added) { readers_.erase(added); }

    const std::string& id() const { return id_; }

    /// Its `result` event; empty until there is one.
    const json::object& ending() const { return ending_; }

    /// Raised with the `result`, and once the session can be opened again.
    async::flag& ended() { return ended_; }
    async::flag& released() { return released_; }

    /// The calls that wait for a person, each as its `approval_request` and the tool's `preview`.
    json::array approvals() const;

private:
    struct approval {
        json::object request;
        gate::consent answer = gate::consent::unanswered;
        bool is_open = true;
        async::flag answered;
        async::flag decided;
    };

    void on_event(const journal::event& event);
    task<gate::consent> ask_person(const gate::approval_request& request, std::stop_token stop);
    task<api_result<void>> sync();

    clock::duration approval_timeout_;
    std::string id_;
    std::shared_ptr<runtime::session> session_; // Shared with those who wait for the disk.
    result<void> last_sync_;
    std::stop_source cancel_;
    readers readers_;
    std::map<std::string, std::shared_ptr<approval>, std::less<>> approvals_;
    std::shared_ptr<approval> last_asked_;
    bool has_prompt_ = false;
    bool prompt_is_synced_ = false;
    bool was_steered_ = false; // By an approval or a cancel, whose sender is promised a sync.
    json::object ending_;
    async::flag prompt_settled_;
    async::flag ended_;
    async::flag released_;
};

} // namespace belay::frontends
