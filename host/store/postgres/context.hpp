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

    /// For a write that is worth waiting for while the database restarts: up to a minute.
    template <class... Values>
    task<result<rows>> run_with_retries(const char* sql, const Values&... values) {
        return retry(sql, parameters(values...));
    }

    task<result<rows>> retry(const char* sql, std::vector<std::string> values) {
        const clock::time_point deadline = clock::now() + std::chrono::minutes(1);
        while (true) {
            result<rows> outcome = co_await database.run_with(sql, values);
            if (outcome || clock::now() > deadline)
                co_return outcome;
            const bool tries_again =
                co_await async::sleep(std::chrono::milliseconds(500), retries.get_token());
            if (!tries_again)
                co_return outcome;
        }
    }
};

} // namespace belay::store::postgres
