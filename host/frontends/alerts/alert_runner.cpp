#include "frontends/alerts/alert_runner.hpp"

#include "runtime/grouping.hpp"
#include "support/json/fields.hpp"

namespace belay::frontends {
namespace {

/// The result that an earlier attempt stored before it could tell the queue, or null. Release 0.1
/// also wrote `cancelled` for a diagnosis that was to go on after a restart.
const json::object* earlier_result(const journal::contents& stored,
                                   const store::queued_alert& alert) {
    const auto found = std::ranges::find_if(stored.events, [&](const json::object& event) {
        return journal::type_of(event) == event_type::result &&
               (!alert.prompt.empty() || text_field(event, "outcome") != "cancelled");
    });
    return found == stored.events.end() ? nullptr : &*found;
}

} // namespace

bool answers_without_model(const runtime::deployment& deployed) {
    return std::ranges::any_of(deployed.policy().offered.hooks(gate::hook_event::stop),
                               [](const gate::hook& hook) { return hook.listed.can_answer; });
}

alert_runner::alert_runner(runtime::reloader& deployments, session_table& sessions,
                           metrics& counted)
    : deployments_(deployments), sessions_(sessions), queue_(sessions.stored().alerts()),
      metrics_(counted), working_(deployments.current()->loop()) {}

task<void> alert_runner::run(std::stop_token stop) {
    store::change_watcher changes(sessions_.stored().changes(), store::queue_topic);
    while (!stop.stop_requested()) {
        const result<bool> claimed = co_await claim_next();
        if (claimed)
            last_warning_.clear();
        else
            warn_once(claimed.error());
        if (claimed && *claimed)
            co_await async::yield();
        else
            co_await changes.wait(stop);
    }
    co_await working_.join();
}

task<api_result<void>> alert_runner::cancel_queued(std::string id) {
    auto claimed = co_await queue_.claim(id);
    if (!claimed)
        co_return problem{503, claimed.error().message};
    if (!*claimed)
        co_return problem{404, "the alert is not waiting"};
    const auto current = attempts_.emplace_back(std::make_shared<attempt>(**claimed));
    current->ending = gate::ending{gate::turn_outcome::cancelled};
    co_await process(current);
    if (!current->outcome)
        co_return problem{503, "the alert could not be cancelled; see the server's log"};
    co_return api_result<void>();
}

task<result<store::queue_totals>> alert_runner::read_totals() {
    result<store::queue_totals> totals = co_await queue_.totals();
    if (totals) {
        spend_ = totals->spend;
        metrics_.set(metric::alert_queue_depth, static_cast<double>(totals->waiting));
        metrics_.set(metric::alert_queue_age, totals->oldest_s);
        metrics_.set(metric::alert_cost_today,
                     alert_budget::of(deployments_.current()->manifest()).spent(spend_));
    }
    co_return totals;
}

task<result<bool>> alert_runner::claim_next() {
    const result<store::queue_totals> totals = co_await read_totals();
    if (!totals)
        co_return totals.error();
    const alert_budget budget = alert_budget::of(deployments_.current()->manifest());
    const bool is_used_up = budget.is_used_up(totals->spend);
    if (totals->waiting == 0 || !has_free_slot(budget) ||
        (!is_used_up && !budget.has_room(totals->spend)))
        co_return false;
    // A full disk must not use up the alerts' attempts.
    const result<void> writable = co_await sessions_.stored().check_writable();
    if (!writable)
        co_return writable.error();
    const std::string any;
    auto claimed = co_await queue_.claim(any);
    if (!claimed)
        co_return claimed.error();
    if (!*claimed)
        co_return false;
    const auto current = attempts_.emplace_back(std::make_shared<attempt>(**claimed));
    // If it waited, old alerts would take all of tomorrow's budget from new ones.
    if (is_used_up && answers_without_model(*deployments_.current()))
        current->why_no_model = "no model is asked, since " + budget.why_used_up(totals->spend);
    else if (is_used_up)
        current->ending =
            gate::cut_short(gate::turn_outcome::limit, budget.why_used_up(totals->spend));
    working_.spawn(process(current));
    co_return true;
}

bool alert_runner::has_free_slot(const alert_budget& budget) const {
    std::size_t slots = 0;
    std::size_t starting = 0;
    for (const std::shared_ptr<attempt>& other : attempts_) {
        slots += other->takes_slot() ? 1 : 0;
        starting += other->session ? 0 : 1;
    }
    return slots < budget.max_concurrent && starting < sessions_.room();
}

task<void> alert_runner::process(std::shared_ptr<attempt> current) {
    const store::queued_alert& alert = current->alert;
    result<bool> is_shared = false;
    if (alert.attempts <= max_attempts && !current->ending)
        is_shared = co_await triage(*current);

    result<void> settled;
    if (is_shared && *is_shared) {
        metrics_.add(metric::alerts_shared);
    } else {
        api_result<void> ran;
        if (is_shared)
            ran = co_await diagnose(*current);
        else
            ran = problem{503, is_shared.error().message};
        if (!ran && ran.error().status != 409)
            warn_once(fail("alert {} {}: {}", alert.id,
                           current->outcome ? "is given up" : "stays in the queue",
                           ran.error().message));
        const int attempts = alert.attempts - (current->counts ? 0 : 1);
        if (current->outcome)
            settled = co_await queue_.finish(alert.id, *current->outcome);
        else
            settled = co_await queue_.release(alert.id, attempts, current->delay());
    }
    if (!settled)
        warn_once(settled.error());
    attempts_.remove(current);
    sessions_.stored().changes().signal(store::queue_topic);
}

task<result<bool>> alert_runner::triage(attempt& current) {
    const store::queued_alert& alert = current.alert;
    const auto begun = co_await sessions_.stored().sessions().status(alert.id);
    if (alert.prompt.empty() || (begun && !begun->result.empty()))
        co_return false;
    const std::shared_ptr<runtime::deployment> deployed = deployments_.current();
    const result<runtime::alert_groups> groups =
        co_await runtime::find_groups(*deployed, alert.prompt, sessions_.shutdown());
    if (sessions_.shutdown().stop_requested())
        co_return fail("the server is shutting down");
    if (!groups && alert.attempts < max_attempts) {
        current.counts = true;
        metrics_.add(metric::alert_retries);
        co_return fail("{}", current.describe_retry(groups.error().message));
    }
    current.triage_failed = !groups;
    current.grouped_by = groups ? groups->by : "";
    if (groups) { // The cause may have changed since an earlier attempt.
        std::vector<std::string> kept = groups->covered;
        kept.push_back(groups->own);
        const result<void> left = co_await queue_.leave_groups(alert.id, std::move(kept));
        if (!left)
            co_return left.error();
    }
    const bool is_new = !begun && begun.error().kind == store::session_error::cause::missing;
    if (!is_new || current.grouped_by.empty())
        co_return false;
    co_return co_await queue_.join_group(alert.id, groups->own, groups->covered);
}

task<api_result<void>> alert_runner::diagnose(attempt& current) {
    const store::queued_alert& alert = current.alert;
    store::session_store& stored = sessions_.stored().sessions();
    auto opened = co_await stored.reopen(alert.id);
    if (!opened && opened.error().kind == store::session_error::cause::missing)
        opened = co_await stored.create(alert.id);
    if (!opened) {
        // The store worked at the claim, so the journal may be damaged for good.
        current.counts = opened.error().kind != store::session_error::cause::busy;
        if (current.counts && alert.attempts >= max_attempts)
            current.outcome = store::alert_outcome::failed;
        co_return problem_of(opened.error());
    }

    const bool has_prompt = std::ranges::any_of(opened->stored.events, [](const auto& event) {
        return journal::type_of(event) == event_type::prompt;
    });
    if (const json::object* result = earlier_result(opened->stored, alert))
        current.outcome = current.outcome_after(*result);
    else if (!has_prompt && alert.prompt.empty())
        current.outcome = store::alert_outcome::failed;
    if (current.outcome) {
        co_await opened->writer->close();
        co_return api_result<void>();
    }

    run_request request = request_for(current, has_prompt);
    const session_table::started session =
        co_await sessions_.start(std::move(*opened), std::move(request));
    if (!session) { // Its journal cannot be loaded, so another attempt would fail too.
        current.outcome = store::alert_outcome::failed;
        co_return api_result<void>();
    }
    current.session = *session;
    co_await current.session->ended().wait();
    const api_result<void> synced = co_await current.session->sync();
    if (synced && !current.session->ending().empty())
        current.outcome = current.outcome_after(current.session->ending());
    co_return synced;
}

run_request alert_runner::request_for(attempt& current, bool has_prompt) {
    run_request request{has_prompt ? "Continue." : current.alert.prompt, current.alert.sender};
    request.ending = current.ending;
    request.why_no_model = current.why_no_model;
    if (!current.ending && current.alert.attempts > max_attempts)
        request.ending =
            gate::cut_short(gate::turn_outcome::error,
                            fmt::format("{} attempts failed or were cut off", max_attempts));
    request.postpone = std::bind_front(&alert_runner::postpone, this, std::ref(current));
    request.watch = std::bind_front(&alert_runner::on_event, this, std::ref(current));
    return request;
}

std::optional<std::string> alert_runner::postpone(attempt& current, const gate::ending& end) {
    std::optional<std::string> why = current.failure_in(end);
    if (end.outcome == gate::turn_outcome::cancelled && current.hit_cap &&
        answers_without_model(*deployments_.current()))
        why = "alerts.max_daily_cost_usd is used up";
    else if (current.session->was_cancelled())
        return std::nullopt;
    else if (end.outcome == gate::turn_outcome::cancelled)
        return "the server is shutting down, so the alert goes back to the queue";
    if (!why || current.alert.attempts >= max_attempts)
        return std::nullopt;
    current.counts = true;
    metrics_.add(metric::alert_retries);
    std::string note = current.describe_retry(*why);
    deployments_.current()->warn(fmt::format("alert {}: {}", current.alert.id, note));
    return note;
}

void alert_runner::on_event(attempt& current, const journal::event& event) {
    current.observe(event);
    if (model::is_charge(event.fields)) {
        const std::optional<double> cost = amount_field(event.fields, "cost_usd");
        spend_.known_usd += cost.value_or(0);
        if (!cost) // A lower bound: only the store has the exact count.
            spend_.unpriced = std::max<std::size_t>(spend_.unpriced, 1);
        if (cost != 0.0)
            working_.spawn(charge(current.alert.id, count_field(event.fields, "seq"), cost));
    } else if (event.type == event_type::approval_request) {
        sessions_.stored().changes().signal(store::queue_topic);
    } else if (event.type == event_type::tool_start && current.why_no_model.empty()) {
        // The cap is checked here, not at each charge, so that a final reply that is already paid
        // for is kept.
        const alert_budget budget = alert_budget::of(deployments_.current()->manifest());
        if (!budget.is_overspent(spend_) || std::exchange(current.hit_cap, true))
            return;
        deployments_.current()->warn(
            fmt::format("{} is cancelled: {}", current.alert.id, budget.why_used_up(spend_)));
        current.session->cancel();
    }
}

task<void> alert_runner::charge(std::string id, std::int64_t seq, std::optional<double> cost_usd) {
    const result<void> charged = co_await queue_.charge(id, seq, cost_usd);
    if (!charged)
        warn_once(charged.error());
    static_cast<void>(co_await read_totals());
}

void alert_runner::warn_once(const failure& why) {
    if (std::exchange(last_warning_, why.message) != why.message)
        deployments_.current()->warn(why.message);
}

} // namespace belay::frontends
