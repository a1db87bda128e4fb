#include "store/files/file_queue.hpp"

#include "async/blocking.hpp"
#include "journal/locations.hpp"
#include "journal/reader.hpp"
#include "journal/session_info.hpp"
#include "store/files/alert_records.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

namespace belay::store::files {
namespace {

day day_of(moment time) {
    return std::chrono::floor<std::chrono::days>(time);
}

result<journal::writer> lock_queue(const std::filesystem::path& state_folder) {
    const std::filesystem::path file = alerts_lock(state_folder);
    if (journal::is_being_written(file))
        return fail("another server has the alert queue in {}; send alerts to that one, or give "
                    "them all --store",
                    state_folder.native());
    json::object none;
    return journal::writer::open_at_end(file, none);
}

/// Empty for a new queue, and for one of release 0.1.
std::string read_queue_owner(const std::filesystem::path& state_folder) {
    const auto owners = journal::read_events(alerts_lock(state_folder));
    return owners && !owners->empty() ? std::string(text_field(owners->back(), "manifest")) : "";
}

} // namespace

task<result<std::vector<std::string>>> file_queue::add(std::vector<queued_alert> alerts,
                                                       std::size_t capacity) {
    const result<void> acquired = co_await acquire();
    if (!acquired)
        co_return acquired.error();
    state_.turn_to(day_of(wall_time()));
    std::vector<std::string> ids;
    for (const queued_alert& alert : alerts) {
        if (!state_.with_key(alert.key) && state_.pending() < capacity)
            static_cast<void>(
                record("started", alert.id,
                       {{"key", alert.key}, {"prompt", alert.prompt}, {"sender", alert.sender}}));
        const alert_state::stored_alert* stored = state_.with_key(alert.key);
        ids.push_back(stored ? stored->id : "");
    }
    // Sync for repeats too: the original alert may not be on disk yet.
    result<void> synced = write_out();
    if (const std::shared_ptr<journal::writer> held = file_; synced && held)
        synced = co_await held->sync();
    changes_.signal(queue_topic);
    if (!synced)
        co_return synced.error();
    co_return ids;
}

task<result<std::optional<queued_alert>>> file_queue::claim(std::string id) {
    const result<void> acquired = co_await acquire_if_used();
    if (!acquired)
        co_return acquired.error();
    if (id.empty())
        id = state_.next_due(wall_time());
    if (!state_.claim(id))
        co_return std::optional<queued_alert>();
    static_cast<void>(record("resumed", id)); // The session will report a disk failure.
    co_return std::optional<queued_alert>(*state_.find(id));
}

task<result<bool>> file_queue::join_group(std::string id, std::string group,
                                          std::vector<std::string> covered) {
    const alert_state::stored_alert* leader = leader_to_join(group);
    if (leader && state_.find(id)->groups.empty()) {
        static_cast<void>(record("shared", id, {{"with", leader->id}}));
        changes_.signal(id);
        co_return true;
    }
    covered.push_back(std::move(group));
    for (const std::string& name : covered)
        if (!leader_to_join(name))
            static_cast<void>(record("grouped", id, {{"group", name}}));
    co_return false;
}

task<result<void>> file_queue::leave_groups(std::string id, std::vector<std::string> kept) {
    const std::set<std::string> led = state_.find(id)->groups;
    for (const std::string& name : led)
        if (std::ranges::count(kept, name) == 0)
            static_cast<void>(record("ungrouped", id, {{"group", name}}));
    co_return result<void>();
}

task<result<void>> file_queue::release(std::string id, int attempts, std::chrono::seconds delay) {
    co_return record("postponed", id, {{"attempts", attempts}, {"delay_s", delay.count()}});
}

task<result<void>> file_queue::finish(std::string id, alert_outcome outcome) {
    if (outcome == alert_outcome::failed)
        co_return record("dropped", id);
    co_return record("ended", id, {{"answered", outcome == alert_outcome::answered}});
}

task<result<void>> file_queue::charge(std::string id, std::int64_t,
                                      std::optional<double> cost_usd) {
    json::object fields{{"cost_usd", nullptr}};
    if (cost_usd)
        fields["cost_usd"] = *cost_usd;
    static_cast<void>(record("charged", id, std::move(fields))); // It counts in any case.
    co_return result<void>();
}

task<result<alert_status>> file_queue::status(std::string id) {
    // A second server does not know the first one's queue.
    static_cast<void>(co_await acquire_if_used());
    const alert_state::stored_alert* alert = state_.find(id);
    co_return alert ? alert_status(*alert) : alert_status();
}

task<result<queue_totals>> file_queue::totals() {
    const result<void> acquired = co_await acquire_if_used();
    if (!acquired)
        co_return acquired.error();
    state_.turn_to(day_of(wall_time()));
    co_return state_.totals(wall_time());
}

task<result<void>> file_queue::acquire() {
    if (lock_)
        co_return result<void>();
    const std::function<result<loaded_alerts>()> load = [this] {
        return load_alerts(state_folder_);
    };
    result<void> acquired;
    const auto permit = co_await acquiring_.acquire();
    if (!lock_) {
        result<journal::writer> lock = lock_queue(state_folder_);
        result<loaded_alerts> loaded;
        if (lock)
            loaded = co_await async::compute_blocking(load);
        if (lock && loaded)
            acquired = co_await take_ownership(*lock, loaded->state.pending());
        else
            acquired = lock ? loaded.error() : lock.error();
        if (acquired) {
            std::ranges::for_each(loaded->warnings, warn_);
            state_ = std::move(loaded->state);
            lock_ = std::move(*lock);
        }
    }
    co_return acquired;
}

task<result<void>> file_queue::acquire_if_used() {
    std::error_code ignored;
    if (lock_ || !std::filesystem::exists(alerts_folder(state_folder_), ignored))
        co_return result<void>();
    const std::string owner = read_queue_owner(state_folder_);
    if (owner.empty() || owner == manifest_file_)
        co_return co_await acquire();
    if (!std::exchange(has_warned_of_owner_, true))
        warn_(fmt::format("the alert queue is left to a server with the manifest {}",
                          support::printable_line(owner)));
    co_return result<void>();
}

task<result<void>> file_queue::take_ownership(journal::writer& lock, std::size_t pending) {
    const std::string owner = read_queue_owner(state_folder_);
    if (owner == manifest_file_)
        co_return result<void>();
    if (!owner.empty() && pending > 0)
        co_return fail(
            "the queue has {} for the manifest {}; serve that one, give this one its own "
            "XDG_STATE_HOME, or remove {} to take them over",
            support::count_of(pending, "unfinished alert"), support::printable_line(owner),
            lock.path().native());
    const json::object line{{"manifest", manifest_file_}};
    static_cast<void>(lock.append(support::to_json_text(line))); // `sync` reports a failure.
    co_return co_await lock.sync();
}

const alert_state::stored_alert* file_queue::leader_to_join(const std::string& group) const {
    const alert_state::stored_alert* leader = state_.leader_of(group, wall_time());
    if (!leader || leader->is_pending)
        return leader;
    const json::object start =
        journal::read_first_start(journal::journal_file(state_folder_, leader->id));
    return text_field(start, "manifest") == manifest_file_ ? leader : nullptr;
}

result<void> file_queue::record(std::string_view type, std::string_view id, json::object fields) {
    const moment now = wall_time();
    json::object whole{
        {"type", type}, {"session_id", id}, {"time", now.time_since_epoch().count()}};
    for (auto& field : fields)
        whole[field.key()] = std::move(field.value());
    state_.apply(whole, day_of(now));
    unwritten_.push_back(support::to_json_text(whole));
    return write_out();
}

result<void> file_queue::write_out() {
    const std::filesystem::path path = alerts_file(state_folder_, day_of(wall_time()));
    for (; !unwritten_.empty(); unwritten_.pop_front()) {
        if (!file_ || file_->path() != path) {
            json::object last;
            auto opened = journal::writer::open_at_end(path, last);
            if (!opened)
                return opened.error();
            file_ = std::make_shared<journal::writer>(std::move(*opened));
        }
        if (auto written = file_->append(unwritten_.front()); !written) {
            file_.reset();
            return written;
        }
    }
    return {};
}

} // namespace belay::store::files
