// What the parts of the PostgreSQL store share.
#pragma once

#include "store/changes.hpp"
#include "store/postgres/leases.hpp"

namespace belay::store::postgres {

struct context {
    executor loop;
    pool database;
    postgres::leases leases;
    change_signals& changes;
    std::stop_source retries; ///< Stopped when failed writes are no longer worth a retry.
};

/// Paces the retries of a write that is worth waiting for while the database restarts.
class retry_pause {
public:
    explicit retry_pause(const context& shared) : stop_(shared.retries.get_token()) {}

    /// False if it is time to give up.
    task<bool> wait() {
        if (clock::now() > deadline_)
            co_return false;
        co_return co_await async::sleep(std::chrono::milliseconds(500), stop_);
    }

private:
    std::stop_token stop_;
    clock::time_point deadline_ = clock::now() + std::chrono::minutes(1);
};

} // namespace belay::store::postgres
