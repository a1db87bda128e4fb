#include "store/postgres/postgres_queue.hpp"

#include "support/json/json_text.hpp"

#include <fmt/format.h>

namespace belay::store::postgres {
namespace {

/// Lets alerts that shared a failed diagnosis be queued again. This runs when they repeat, not when
/// the leader fails, which could miss an alert that is joining the group at that moment.
constexpr const char* forget_failed_followers = R"(
    UPDATE belay_alerts SET key = NULL
    WHERE id IN (SELECT follower.id
                 FROM belay_alerts AS follower
                 JOIN belay_alerts AS leader ON leader.id = follower.shared_with
                 WHERE follower.key = ANY (string_to_array($1, ',')) AND leader.key IS NULL
                 ORDER BY follower.id FOR UPDATE OF follower))";

/// Inserted in the order of their keys, so that two servers with one webhook cannot deadlock.
constexpr const char* add_alerts = R"(
    WITH unseen AS (
        SELECT DISTINCT ON (key) *
        FROM json_to_recordset($1) AS given (id text COLLATE "C", key text, prompt text, sender text)
        WHERE NOT EXISTS (SELECT FROM belay_alerts WHERE key = given.key)
        ORDER BY key, id),
    fitting AS (
        SELECT * FROM unseen ORDER BY id
        LIMIT greatest($2 - (SELECT count(*) FROM belay_alerts WHERE is_pending), 0))
    INSERT INTO belay_alerts (id, key, prompt, sender) SELECT * FROM fitting ORDER BY key
    ON CONFLICT DO NOTHING
    RETURNING pg_notify('belay', $3))";

constexpr const char* select_ids =
    "SELECT key, id FROM belay_alerts WHERE key = ANY (string_to_array($1, ','))";

/// A repeat gives the alert that has this lease already.
constexpr const char* claim_alert = R"(
    UPDATE belay_alerts
    SET lease = $2, lease_until = now() + $3::interval,
        attempts = attempts + (lease IS DISTINCT FROM $2)::integer
    WHERE id = coalesce((SELECT id FROM belay_alerts WHERE lease = $2),
                        (SELECT id FROM belay_alerts
                         WHERE is_pending AND NOT belay_is_held(lease_until)
                           AND (id = $1 OR $1 = '' AND due <= now())
                         ORDER BY due, id LIMIT 1 FOR UPDATE SKIP LOCKED))
    RETURNING id, key, prompt, sender, attempts)";

/// A pending leader may have no session yet, and its groups last until infinity.
constexpr const char* forget_pruned_leaders = R"(
    DELETE FROM belay_groups
    WHERE name IN (SELECT name FROM belay_groups
                   WHERE (name = $1 OR name = ANY (string_to_array($2, ',')))
                     AND isfinite(shares_until)
                     AND NOT EXISTS (SELECT FROM belay_sessions WHERE id = leader)
                   ORDER BY name FOR UPDATE))";

/// Gives whether it leads a group. If not, it follows another alert, or the claim is lost.
constexpr const char* join_alert_group = R"(
    WITH led AS (SELECT FROM belay_groups WHERE leader = $1),
    joined AS (
        INSERT INTO belay_groups AS old (name, leader)
        SELECT $3, id FROM belay_alerts WHERE id = $1 AND lease = $2 AND NOT EXISTS (TABLE led)
        ON CONFLICT (name) DO UPDATE SET
            leader = CASE WHEN old.shares_until > now() THEN old.leader ELSE excluded.leader END,
            shares_until = CASE WHEN old.shares_until > now() THEN old.shares_until
                                ELSE excluded.shares_until END
        RETURNING leader),
    shared AS (
        UPDATE belay_alerts
        SET shared_with = leader, is_pending = false, lease = NULL, lease_until = NULL
        FROM joined WHERE id = $1 AND lease = $2 AND leader <> id)
    SELECT EXISTS (TABLE led) OR EXISTS (SELECT FROM joined WHERE leader = $1),
           pg_notify('belay', $1))";

/// In the order of their names, so that two servers cannot deadlock.
constexpr const char* lead_covered_groups = R"(
    INSERT INTO belay_groups AS old (name, leader)
    SELECT DISTINCT name, id FROM belay_alerts, unnest(string_to_array($3, ',')) AS name
    WHERE id = $1 AND lease = $2 ORDER BY name
    ON CONFLICT (name) DO UPDATE SET leader = excluded.leader, shares_until = excluded.shares_until
    WHERE old.shares_until <= now())";

/// Gives a row for each group that it has left. With $4, its followers go back even if there is
/// none.
constexpr const char* leave_alert_groups = R"(
    WITH lost AS (
        DELETE FROM belay_groups
        WHERE name IN (SELECT name FROM belay_groups
                       WHERE leader = (SELECT id FROM belay_alerts WHERE id = $1 AND lease = $2)
                         AND name <> ALL (string_to_array($3, ','))
                       ORDER BY name FOR UPDATE)
        RETURNING name),
    followers AS (
        UPDATE belay_alerts SET shared_with = NULL, is_pending = true, attempts = 0
        WHERE shared_with = $1 AND ($4 OR EXISTS (TABLE lost)))
    TABLE lost)";

constexpr const char* release_alert = R"(
    UPDATE belay_alerts
    SET attempts = $3, due = now() + make_interval(secs => $4), lease = NULL, lease_until = NULL
    WHERE id = $1 AND lease = $2)";

/// $3 is whether it failed, and $4 for how many seconds its diagnosis is shared.
constexpr const char* finish_alert = R"(
    WITH finished AS (
        UPDATE belay_alerts
        SET is_pending = false, prompt = '', lease = NULL, lease_until = NULL,
            key = CASE WHEN NOT $3 THEN key END
        WHERE id = $1 AND lease = $2
        RETURNING id)
    UPDATE belay_groups SET shares_until = now() + make_interval(secs => $4)
    WHERE leader IN (SELECT id FROM finished))";

constexpr const char* add_charge = R"(
    INSERT INTO belay_charges (alert_id, seq, cost_usd) VALUES ($1, $2, nullif($3, '')::float8)
    ON CONFLICT DO NOTHING)";

constexpr const char* select_alert =
    "SELECT is_pending, shared_with FROM belay_alerts WHERE id = $1";

/// A row for each claimed alert, or one row if there is none.
constexpr const char* select_totals = R"(
    WITH today AS (SELECT * FROM belay_charges WHERE day = (now() AT TIME ZONE 'UTC')::date),
    unpriced AS (SELECT DISTINCT alert_id FROM today WHERE cost_usd IS NULL),
    running AS (
        SELECT (SELECT coalesce(sum(cost_usd), 0) FROM belay_charges WHERE alert_id = id) AS cost
        FROM belay_alerts
        WHERE lease IS NOT NULL AND belay_is_held(lease_until) AND id NOT IN (TABLE unpriced))
    SELECT waiting.*, (SELECT sum(cost_usd) FROM today), (SELECT count(*) FROM unpriced), cost
    FROM (SELECT count(*), extract(epoch FROM now() - min(received)) FROM belay_alerts
          WHERE is_pending AND NOT belay_is_held(lease_until)) AS waiting
    LEFT JOIN running ON true)";

} // namespace

task<result<std::vector<std::string>>> postgres_queue::add(std::vector<queued_alert> alerts,
                                                           std::size_t capacity) {
    json::array given;
    std::string keys;
    for (const queued_alert& alert : alerts) {
        given.emplace_back(json::object{{"id", alert.id},
                                        {"key", alert.key},
                                        {"prompt", alert.prompt},
                                        {"sender", alert.sender}});
        keys.append(alert.key).push_back(',');
    }
    const std::string text = support::to_json_text(json::value(std::move(given)));
    result<rows> stored = co_await shared_.database.run(forget_failed_followers, keys);
    if (stored)
        stored = co_await shared_.database.run(add_alerts, text, capacity, queue_topic);
    if (stored) // A second statement also sees what another server added meanwhile.
        stored = co_await shared_.database.run(select_ids, keys);
    if (!stored)
        co_return stored.error();

    std::map<std::string, std::string> ids_by_key;
    for (const row& alert : *stored)
        ids_by_key[alert[0]] = alert[1];
    std::vector<std::string> ids(alerts.size());
    std::ranges::transform(alerts, ids.begin(),
                           [&](const queued_alert& alert) { return ids_by_key[alert.key]; });
    co_return ids;
}

task<result<std::optional<queued_alert>>> postgres_queue::claim(std::string id) {
    const std::string lease = new_token();
    const result<rows> taken = co_await shared_.database.run(claim_alert, id, lease, lease_length);
    if (!taken)
        co_return taken.error();
    // After a stall, this server can claim an alert that it is still working on. The new lease is
    // left to expire.
    if (taken->empty() || !leases_by_id_.emplace(taken->front()[0], lease).second)
        co_return std::optional<queued_alert>();
    shared_.leases.hold(lease);
    const row& alert = taken->front();
    co_return std::optional(queued_alert{alert[0], alert[1], alert[2], alert[3],
                                         static_cast<int>(number_in(alert[4]))});
}

task<result<bool>> postgres_queue::join_group(std::string id, std::string group,
                                              std::vector<std::string> covered) {
    const std::string lease = leases_by_id_.at(id);
    const std::string names = fmt::to_string(fmt::join(covered, ","));
    result<rows> joined = co_await shared_.database.run(forget_pruned_leaders, group, names);
    if (joined)
        joined = co_await shared_.database.run(join_alert_group, id, lease, group);
    if (joined && joined->at(0)[0] == "f") {
        end_claim(id);
        co_return true;
    }
    if (joined && !covered.empty())
        joined = co_await shared_.database.run(lead_covered_groups, id, lease, names);
    if (!joined)
        co_return joined.error();
    co_return false;
}

task<result<void>> postgres_queue::leave_groups(std::string id, std::vector<std::string> kept) {
    const std::string lease = leases_by_id_.at(id);
    const std::string names = fmt::to_string(fmt::join(kept, ","));
    result<rows> left = co_await shared_.database.run(leave_alert_groups, id, lease, names, false);
    if (left && !left->empty()) // A second statement also sees an alert that was just joining.
        left = co_await shared_.database.run(leave_alert_groups, id, lease, names, true);
    co_return without_rows(left);
}

task<result<void>> postgres_queue::release(std::string id, int attempts,
                                           std::chrono::seconds delay) {
    const std::string lease = end_claim(id);
    const result<rows> released =
        co_await shared_.database.run(release_alert, id, lease, attempts, delay.count());
    co_return without_rows(released);
}

task<result<void>> postgres_queue::finish(std::string id, alert_outcome outcome) {
    const std::string lease = end_claim(id);
    const bool has_failed = outcome == alert_outcome::failed;
    const std::chrono::seconds shared_for =
        outcome == alert_outcome::answered ? sharing_window : std::chrono::minutes(0);
    const result<rows> finished =
        co_await shared_.database.run(finish_alert, id, lease, has_failed, shared_for.count());
    co_return without_rows(finished);
}

task<result<void>> postgres_queue::charge(std::string id, std::int64_t seq,
                                          std::optional<double> cost_usd) {
    const std::string cost = cost_usd ? fmt::format("{}", *cost_usd) : "";
    const result<rows> added = co_await shared_.run_with_retries(add_charge, id, seq, cost);
    co_return without_rows(added);
}

task<result<alert_status>> postgres_queue::status(std::string id) {
    const result<rows> found = co_await shared_.database.run(select_alert, id);
    if (!found)
        co_return found.error();
    if (found->empty())
        co_return alert_status();
    co_return alert_status{found->front()[0] == "t", found->front()[1]};
}

task<result<queue_totals>> postgres_queue::totals() {
    const result<rows> found = co_await shared_.database.run(select_totals);
    if (!found)
        co_return found.error();
    const row& first = found->at(0);
    queue_totals sum{static_cast<std::size_t>(number_in(first[0])),
                     number_in(first[1]),
                     {number_in(first[2]), static_cast<std::size_t>(number_in(first[3]))}};
    for (const row& running : *found)
        if (!running[4].empty())
            sum.spend.running_usd.push_back(number_in(running[4]));
    co_return sum;
}

std::string postgres_queue::end_claim(const std::string& id) {
    std::string lease = std::move(leases_by_id_[id]);
    leases_by_id_.erase(id);
    shared_.leases.drop(lease);
    return lease;
}

} // namespace belay::store::postgres
