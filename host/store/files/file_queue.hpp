// The alert queue in a state folder. One server at a time has it, and keeps it in memory.
// It belongs to the manifest file that the last line of its lock file names.
#pragma once

#include "async/semaphore.hpp"
#include "journal/writer.hpp"
#include "store/backend.hpp"
#include "store/files/alert_state.hpp"

#include <deque>

namespace belay::store::files {

class file_queue final : public alert_queue {
public:
    file_queue(std::filesystem::path state_folder, std::string manifest_file,
               change_signals& changes, warning_sink warn)
        : state_folder_(std::move(state_folder)), manifest_file_(std::move(manifest_file)),
          changes_(changes), warn_(std::move(warn)) {}

    task<result<std::vector<std::string>>> add(std::vector<queued_alert> alerts,
                                               std::size_t capacity) override;
    task<result<std::optional<queued_alert>>> claim(std::string id) override;
    task<result<bool>> join_group(std::string id, std::string group,
                                  std::vector<std::string> covered) override;
    task<result<void>> leave_groups(std::string id, std::vector<std::string> kept) override;
    task<result<void>> release(std::string id, int attempts, std::chrono::seconds delay) override;
    task<result<void>> finish(std::string id, alert_outcome outcome) override;
    task<result<void>> charge(std::string id, std::int64_t seq,
                              std::optional<double> cost_usd) override;
    task<result<alert_status>> status(std::string id) override;
    task<result<queue_totals>> totals() override;

    /// Writes the records that are only in memory so far.
    result<void> write_out();

private:
    /// Takes the lock and loads the records, unless that is done.
    task<result<void>> acquire();

    /// The same, but only if the alerts folder exists and is not another manifest's, so that the
    /// lock goes to the server that receives alerts.
    task<result<void>> acquire_if_used();

    /// Makes the queue this manifest's. Fails if another's alerts are pending.
    task<result<void>> take_ownership(journal::writer& lock, std::size_t pending);

    /// Null if there is none, or if its session is pruned or another manifest's.
    const alert_state::stored_alert* leader_to_join(const std::string& group) const;

    /// Applies the record in memory at once. If it cannot be written, the next write tries again.
    result<void> record(std::string_view type, std::string_view id, json::object fields = {});

    std::filesystem::path state_folder_;
    std::string manifest_file_;
    change_signals& changes_;
    warning_sink warn_;
    bool has_warned_of_owner_ = false;
    async::semaphore acquiring_{1};
    std::optional<journal::writer> lock_;
    alert_state state_;
    std::shared_ptr<journal::writer> file_; // Shared with those who wait for the disk.
    std::deque<std::string> unwritten_;
};

} // namespace belay::store::files
