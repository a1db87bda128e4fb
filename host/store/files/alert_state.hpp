// The queue of the file store, as its records leave it. No I/O.
#pragma once

#include "store/alert_queue.hpp"

#include <belay/json.hpp>

#include <map>
#include <set>

namespace belay::store::files {

using moment = std::chrono::sys_time<std::chrono::milliseconds>;
using day = std::chrono::sys_days;

inline moment wall_time() {
    return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
}

/// Each record has a `type`, the alert's `session_id` and a `time` in milliseconds since 1970:
///   started    `key`, `prompt`, `sender`
///   resumed    it was claimed
///   postponed  `attempts`, `delay_s`
///   grouped    it leads the `group`
///   ungrouped  it no longer leads the `group`, and its followers are pending again
///   shared     `with` the leader of its group, and so it is finished
///   charged    `cost_usd`, which may be null
///   ended      `answered`
///   dropped    it failed, and is new when it comes again
/// Release 0.1 wrote no `time`, `prompt`, `sender` or `answered`.
class alert_state {
public:
    struct stored_alert : queued_alert, alert_status {
        moment received;
        moment due;
        moment shares_until = moment::max();
        std::set<std::string> groups; ///< Those that it leads, while it is pending.
        std::vector<std::string> followers;
        double cost_usd = 0;
    };

    /// Records must come in their order. `today` is that of the record's file.
    void apply(const json::object& record, day today);

    /// Moves on to this day, if it is a later one.
    void turn_to(day today);

    /// These three give null if there is none.
    const stored_alert* find(const std::string& id) const;
    const stored_alert* with_key(const std::string& key) const;
    const stored_alert* leader_of(const std::string& group, moment now) const;

    /// The id of the unclaimed alert that has been due longest, or nothing.
    std::string next_due(moment now) const;

    /// False unless it is pending and unclaimed. Claims are not recorded: they end with the server.
    bool claim(const std::string& id);

    std::size_t pending() const { return pending_.size(); }
    queue_totals totals(moment now) const;

    const std::map<std::string, stored_alert>& all() const { return alerts_; }

private:
    void start(const std::string& id, const json::object& record, moment time);
    void enqueue(stored_alert& alert, moment due);
    void charge(const std::string& id, const json::object& record);
    void reschedule(stored_alert& alert, moment due);
    void finish(stored_alert& alert, moment shares_until);
    void forget_key(stored_alert& alert);

    std::map<std::string, stored_alert> alerts_;
    std::map<std::string, std::string> ids_by_key_;
    std::map<std::string, std::string> leaders_by_group_;
    std::set<std::string> pending_;                     // Ids sort by the time of their arrival.
    std::set<std::pair<moment, std::string>> schedule_; // Those of them that are unclaimed.
    std::set<std::string> claimed_;

    day today_;
    double known_today_ = 0;
    std::set<std::string> unpriced_today_;
};

} // namespace belay::store::files
