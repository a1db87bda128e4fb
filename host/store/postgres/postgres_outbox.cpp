#include "store/postgres/postgres_outbox.hpp"

namespace belay::store::postgres {
namespace {

constexpr const char* add_notification =
    "INSERT INTO belay_outbox (id) VALUES ($1) ON CONFLICT DO NOTHING";

constexpr const char* claim_notification = R"(
    UPDATE belay_outbox
    SET lease = $2, lease_until = now() + $3::interval,
        crashes = crashes + coalesce(lease <> $2, false)::integer
    WHERE id = $1 AND (lease = $2 OR NOT belay_is_held(lease_until))
    RETURNING crashes)";

constexpr const char* release_notification = R"(
    UPDATE belay_outbox SET lease = NULL, lease_until = NULL, crashes = 0
    WHERE id = $1 AND lease = $2)";

/// Also if the lease has run out: the notification is delivered, whoever has it now.
constexpr const char* remove_notification = "DELETE FROM belay_outbox WHERE id = $1";

} // namespace

task<result<void>> postgres_outbox::add(std::string id) {
    const result<rows> added = co_await shared_.run_with_retries(add_notification, id);
    co_return without_rows(added);
}

task<result<std::vector<std::string>>> postgres_outbox::list() {
    const result<rows> found = co_await shared_.database.run("SELECT id FROM belay_outbox");
    if (!found)
        co_return found.error();
    std::vector<std::string> ids(found->size());
    std::ranges::transform(*found, ids.begin(), [](const row& columns) { return columns[0]; });
    co_return ids;
}

task<result<std::optional<int>>> postgres_outbox::claim(std::string id) {
    const std::string lease = new_token();
    const result<rows> taken =
        co_await shared_.database.run(claim_notification, id, lease, lease_length);
    if (!taken)
        co_return taken.error();
    if (taken->empty())
        co_return std::optional<int>();
    shared_.leases.hold(lease);
    leases_by_id_[id] = lease;
    co_return std::optional(static_cast<int>(number_in(taken->front()[0])));
}

task<result<void>> postgres_outbox::release(std::string id) {
    const std::string lease = leases_by_id_.extract(id).mapped();
    const result<rows> ended = co_await shared_.run_with_retries(release_notification, id, lease);
    shared_.leases.drop(lease);
    co_return without_rows(ended);
}

task<result<void>> postgres_outbox::remove(std::string id) {
    const result<rows> removed = co_await shared_.run_with_retries(remove_notification, id);
    if (removed)
        shared_.leases.drop(leases_by_id_.extract(id).mapped());
    co_return without_rows(removed);
}

} // namespace belay::store::postgres
