// Runs statements off the loop, on a few connections. Loop thread only.
//
// A server sends only single statements, never an open transaction, so one that is paused holds no
// lock. A statement may be sent again after a connection broke, so each must be safe to repeat.
#pragma once

#include "async/semaphore.hpp"
#include "store/postgres/connection.hpp"

namespace belay::store::postgres {

class pool {
public:
    pool(address where, std::size_t size) : where_(std::move(where)), slots_(size) {}

    /// `sql` is a literal. A failure does not show that the statement had no effect.
    template <class... Values>
    task<result<rows>> run(const char* sql, const Values&... values) {
        return run_with(sql, parameters(values...));
    }

    task<result<rows>> run_with(const char* sql, std::vector<std::string> values);

private:
    address where_;
    async::semaphore slots_;
    std::vector<connection> idle_;
};

inline result<void> without_rows(const result<rows>& done) {
    return done ? result<void>() : done.error();
}

} // namespace belay::store::postgres
