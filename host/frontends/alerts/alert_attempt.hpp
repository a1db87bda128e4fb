// One attempt at an alert's diagnosis, and what its ending means for the queue. No I/O.
#pragma once

#include "frontends/http/live_session.hpp"
#include "store/alert_queue.hpp"

namespace belay::frontends {

/// The delays between attempts double from 2 s, and total 17 minutes. An attempt that ends in a
/// crash counts too, so that one alert cannot crash servers indefinitely.
inline constexpr int max_attempts = 10;

struct alert_attempt {
    store::queued_alert alert;
    std::optional<gate::ending> ending; ///< If set, nothing runs and this is the result.
    std::string why_no_model;           ///< If set, code alone answers.
    std::shared_ptr<live_session> session;
    bool hit_cap = false;
    std::string grouped_by;     ///< The hook that could read the cause in triage, if one could.
    bool triage_failed = false; ///< The diagnosis probably lacks what triage could not read.

    /// If this is not set, the alert goes back to the queue.
    std::optional<store::alert_outcome> outcome;
    bool counts = false;

    bool prompt_hook_failed = false;   ///< The prompt's refusal is then an error, not a decision.
    bool is_in_grouping_calls = false; ///< The calls that run now were proposed by `grouped_by`.
    std::optional<std::string> hook_call_failure;

    /// Reads each event of its session.
    void observe(const journal::event& event);

    /// Why a run with this ending is worth another attempt, if it is.
    std::optional<std::string> failure_in(const gate::ending& end) const;

    store::alert_outcome outcome_after(const json::object& result) const;
    std::chrono::seconds delay() const;

    /// "attempt 1 of 10 failed, and the next is due in 2 s: WHY"
    std::string describe_retry(std::string_view why) const;

    /// An attempt that awaits approval, or has ended, does not count toward `max_concurrent`.
    bool takes_slot() const {
        return !session || (!session->ended().raised() && session->approvals().empty());
    }
};

} // namespace belay::frontends
