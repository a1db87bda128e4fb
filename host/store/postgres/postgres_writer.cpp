#include "store/postgres/postgres_writer.hpp"

#include "support/json/json_text.hpp"

namespace belay::store::postgres {
namespace {

constexpr std::size_t max_batch_bytes = std::size_t{4} << 20;

/// The update locks the row, so no line is stored after another server has taken the lease.
constexpr const char* append_lines = R"(
    WITH held AS (
        UPDATE belay_sessions SET lines = greatest(lines, $4), approvals = $6, written = now()
        WHERE id = $1 AND lease = $2
        RETURNING id),
    added AS (
        INSERT INTO belay_events
        SELECT held.id, $3 + given.number, given.line
        FROM held, unnest(string_to_array($5, E'\n')) WITH ORDINALITY AS given (line, number)
        ON CONFLICT DO NOTHING)
    SELECT pg_notify('belay', id) FROM held)";

constexpr const char* release_session = R"(
    UPDATE belay_sessions SET lease = NULL, lease_until = NULL, approvals = '[]'
    WHERE id = $1 AND lease = $2
    RETURNING pg_notify('belay', id))";

failure taken_over(std::string_view id) {
    return fail(
        "another server has taken over session {}: this one did not renew its lease in time", id);
}

} // namespace

postgres_writer::postgres_writer(context& shared, std::string id, std::string lease,
                                 std::int64_t lines)
    : shared_(shared), id_(std::move(id)), lease_(std::move(lease)), lines_stored_(lines),
      writing_(shared.loop) {
    shared_.leases.hold(lease_, [this] { mark_failed(taken_over(id_)); });
}

result<void> postgres_writer::append(std::string_view line) {
    if (health_) {
        unwritten_.emplace_back(line);
        note_change();
    }
    return health_;
}

task<result<void>> postgres_writer::flush() {
    const std::uint64_t wanted = changes_made_;
    while (health_ && changes_stored_ < wanted) {
        progress_.lower();
        co_await progress_.wait();
    }
    co_return health_;
}

void postgres_writer::publish_approvals(const json::array& waiting) {
    approvals_ = support::to_json_text(json::value(waiting));
    note_change();
}

task<void> postgres_writer::close() {
    co_await writing_.join();
    shared_.leases.drop(lease_);
    // If this fails, the lease runs out.
    static_cast<void>(co_await shared_.database.run(release_session, id_, lease_));
}

void postgres_writer::note_change() {
    ++changes_made_;
    if (!std::exchange(is_writing_, true))
        writing_.spawn(write_changes());
}

task<void> postgres_writer::write_changes() {
    co_await async::yield(); // Events come in bursts.
    while (health_ && changes_stored_ < changes_made_)
        co_await write_batch();
    is_writing_ = false;
}

task<void> postgres_writer::write_batch() {
    std::string lines;
    auto end = unwritten_.begin();
    for (; end != unwritten_.end() && lines.size() < max_batch_bytes; ++end)
        lines.append(lines.empty() ? "" : "\n").append(*end);
    const std::int64_t total = lines_stored_ + (end - unwritten_.begin());
    // `flush` waits for `changes_stored_`, so advance it only with the batch that has the last
    // line.
    const std::uint64_t covered = end == unwritten_.end() ? changes_made_ : changes_stored_;
    unwritten_.erase(unwritten_.begin(), end);

    const result<rows> written = co_await shared_.run_with_retries(
        append_lines, id_, lease_, lines_stored_, total, lines, approvals_);
    if (!written)
        co_return mark_failed(fail("cannot store session {}: {}", id_, written.error().message));
    if (written->empty())
        co_return mark_failed(taken_over(id_));
    lines_stored_ = total;
    changes_stored_ = covered;
    progress_.raise();
}

void postgres_writer::mark_failed(failure why) {
    if (!health_)
        return;
    health_ = std::move(why);
    progress_.raise();
    if (on_failure)
        on_failure(health_.error());
}

} // namespace belay::store::postgres
