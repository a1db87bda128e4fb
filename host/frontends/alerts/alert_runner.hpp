// Claims alerts from the queue and diagnoses them, as many at once as the budget allows. Loop
// thread only.
#pragma once

#include "frontends/alerts/alert_attempt.hpp"
#include "frontends/alerts/alert_budget.hpp"
#include "frontends/http/session_table.hpp"

namespace belay::frontends {

/// Whether a hook can write the whole answer, so that an alert need not cost anything.
bool answers_without_model(const runtime::deployment& deployed);

class alert_runner {
public:
    alert_runner(runtime::reloader& deployments, session_table& sessions, metrics& counted);

    /// Claims alerts until the sessions drain. Returns after the stop, once each claim has ended.
    task<void> run(std::stop_token stop);

    /// Gives a waiting alert the result `cancelled`. Fails with 404 if it is not waiting.
    task<api_result<void>> cancel_queued(std::string id);

    /// Also brings the metrics up to date.
    task<result<store::queue_totals>> read_totals();

private:
    using attempt = alert_attempt;

    task<result<bool>> claim_next();
    bool has_free_slot(const alert_budget& budget) const;
    task<void> process(std::shared_ptr<attempt> current);

    /// True if it has joined another alert's diagnosis. After a failure it stays in the queue.
    task<result<bool>> triage(attempt& current);
    task<api_result<void>> diagnose(attempt& current);
    run_request request_for(attempt& current, bool has_prompt);
    std::optional<std::string> postpone(attempt& current, const gate::ending& end);
    void on_event(attempt& current, const journal::event& event);
    task<void> charge(std::string id, std::int64_t seq, std::optional<double> cost_usd);
    void warn_once(const failure& why);

    runtime::reloader& deployments_;
    session_table& sessions_;
    store::alert_queue& queue_;
    metrics& metrics_;
    std::list<std::shared_ptr<attempt>> attempts_;
    store::alert_spend spend_; // As last read, with this server's charges since.
    std::string last_warning_;
    async::task_group working_;
};

} // namespace belay::frontends
