// Which alerts have had their diagnosis, and what today's have cost. No I/O.
#pragma once

#include "manifest/manifest.hpp"

#include <set>

namespace belay::frontends {

/// Days since 1970, in UTC.
using day = std::int64_t;

struct alert_budget {
    double daily_cap;

    /// What a diagnosis in flight counts for, until it has spent more.
    double reserve;

    /// What a diagnosis counts for once a reply of unknown cost is part of it.
    double unknown_cost;

    static alert_budget of(const manifest::manifest& described);
};

/// It is made of records, each with a `type` and a `session_id`:
///   started  with the alert's `key`
///   charged  with `cost_usd`, which may be null
///   resumed  after the server had cut it off
///   ended
///   dropped  its prompt was lost, so the alert is new again
class alert_book {
public:
    /// How long a repeat is known for one.
    static constexpr day days_remembered = 30;

    explicit alert_book(const alert_budget& budget) : budget_(budget) {}

    /// Records must come in their order.
    void apply(const json::object& record, day when);

    /// Moves on to this day, if it is a later one.
    void turn_to(day today);

    /// Null if the alert is new.
    const std::string* session_of(const std::string& key) const;

    /// A session counts toward the cap from `hold` to `release`.
    void hold(const std::string& session_id) { in_flight_.insert(session_id); }
    void release(const std::string& session_id) { in_flight_.erase(session_id); }

    double spent_today() const;
    bool has_room() const;
    bool is_overspent() const { return spent_today() > budget_.daily_cap; }
    const alert_budget& budget() const { return budget_; }

    /// The sessions that have not ended, and how often each has been resumed.
    const std::map<std::string, int>& unfinished() const { return unfinished_; }

private:
    struct diagnosis {
        std::string session_id;
        day started;
    };

    alert_budget budget_;
    day today_ = 0;
    std::map<std::string, diagnosis> by_key_;
    std::map<std::string, int> unfinished_;
    std::set<std::string> in_flight_;

    double known_today_ = 0;
    std::map<std::string, double> spent_by_unfinished_;
    std::set<std::string> unpriced_today_;
};

} // namespace belay::frontends
