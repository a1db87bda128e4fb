// Writes a session's lines to PostgreSQL in the background, in batches.
#pragma once

#include "store/postgres/context.hpp"
#include "store/session_store.hpp"

namespace belay::store::postgres {

class postgres_writer final : public session_writer {
public:
    /// `lease` and `lines` are the current values in the session's row.
    postgres_writer(context& shared, std::string id, std::string lease, std::int64_t lines);
    ~postgres_writer() override { shared_.leases.drop(lease_); }

    std::string file() const override { return {}; }
    result<void> append(std::string_view line) override;
    task<result<void>> flush() override;
    task<result<void>> sync() override { return flush(); }
    void publish_approvals(const json::array& waiting) override;
    task<void> close() override;

private:
    void note_change();
    task<void> write_changes();
    task<void> write_batch();
    void mark_failed(failure why);

    context& shared_;
    std::string id_;
    std::string lease_;
    result<void> health_;

    std::int64_t lines_stored_;
    std::vector<std::string> unwritten_;
    std::string approvals_ = "[]";
    std::uint64_t changes_made_ = 0;
    std::uint64_t changes_stored_ = 0;
    bool is_writing_ = false;
    async::flag progress_;
    async::task_group writing_;
};

} // namespace belay::store::postgres
