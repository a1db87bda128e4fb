// The queue of accepted alerts. A finished alert is kept for `repeat_window`, to recognize repeats.
// Loop thread only.
#pragma once

#include "async/task.hpp"
#include "support/result.hpp"

#include <optional>
#include <vector>

namespace belay::store {

inline constexpr std::chrono::days repeat_window{30};

/// How long after its answer a diagnosis is shared with new alerts of its group.
inline constexpr std::chrono::minutes sharing_window{15};

struct queued_alert {
    std::string id;     ///< Also that of its session.
    std::string key;    ///< The deduplication key.
    std::string prompt; ///< Empty in a record of release 0.1, whose journal has it.
    std::string sender; ///< The name of the token.
    int attempts = 0;   ///< Claims so far, the current one included.
};

struct alert_status {
    bool is_pending = false;
    std::string shared_with; ///< The alert whose session diagnoses this one too.
};

enum class alert_outcome {
    answered,
    closed, ///< Refused or cancelled. Repeats are still ignored.
    failed, ///< A repeat is diagnosed again, as are alerts that shared its diagnosis.
};

/// What today's diagnoses have cost. Days are in UTC.
struct alert_spend {
    double known_usd = 0;
    std::size_t unpriced = 0; ///< Diagnoses with a reply of unknown cost.

    /// The cost so far of each claimed alert, except the unpriced ones.
    std::vector<double> running_usd;
};

struct queue_totals {
    std::size_t waiting = 0;
    double oldest_s = 0; ///< The age of the oldest waiting alert.
    alert_spend spend;
};

/// A claim lasts until `release` or `finish`, or until its server dies. If one of those two fails,
/// the claim still ends, and the alert is claimed again.
class alert_queue {
public:
    virtual ~alert_queue() = default;

    /// Stores those that are new, while fewer than `capacity` are pending. Gives for each the id
    /// under which it is stored, or nothing if there was no room.
    virtual task<result<std::vector<std::string>>> add(std::vector<queued_alert> alerts,
                                                       std::size_t capacity) = 0;

    /// The alert that has been due longest. With an id, that alert, due or not.
    virtual task<result<std::optional<queued_alert>>> claim(std::string id) = 0;

    /// Makes a claimed alert the group's leader, unless the group has one that is pending or was
    /// answered within `sharing_window` and still has its session. Then this alert is finished, and
    /// the result is true. A leader also leads each `covered` group that has none, and never joins
    /// another.
    virtual task<result<bool>> join_group(std::string id, std::string group,
                                          std::vector<std::string> covered) = 0;

    /// Ends a claimed alert's lead of each group that is not `kept`. If there is such a group, all
    /// alerts that share its diagnosis go back to the queue.
    virtual task<result<void>> leave_groups(std::string id, std::vector<std::string> kept) = 0;

    /// Puts a claimed alert back, with its count of attempts set to this.
    virtual task<result<void>> release(std::string id, int attempts,
                                       std::chrono::seconds delay) = 0;
    virtual task<result<void>> finish(std::string id, alert_outcome outcome) = 0;

    /// `seq` is that of the event, in the alert's session, that had this cost.
    virtual task<result<void>> charge(std::string id, std::int64_t seq,
                                      std::optional<double> cost_usd) = 0;

    virtual task<result<alert_status>> status(std::string id) = 0;
    virtual task<result<queue_totals>> totals() = 0;
};

} // namespace belay::store
