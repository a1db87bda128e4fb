// The alert queue that servers share in PostgreSQL.
#pragma once

#include "store/alert_queue.hpp"
#include "store/postgres/context.hpp"

namespace belay::store::postgres {

class postgres_queue final : public alert_queue {
public:
    explicit postgres_queue(context& shared) : shared_(shared) {}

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

private:
    /// Stops renewing the claim, and gives its lease.
    std::string end_claim(const std::string& id);

    context& shared_;
    std::map<std::string, std::string> leases_by_id_;
};

} // namespace belay::store::postgres
