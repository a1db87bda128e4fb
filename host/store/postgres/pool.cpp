#include "store/postgres/pool.hpp"

#include "async/blocking.hpp"

#include <optional>

namespace belay::store::postgres {
namespace {

/// It includes the wait for a connection.
constexpr std::chrono::seconds statement_timeout{15};

/// All that a statement's thread touches, since that thread is abandoned at the timeout.
struct statement {
    address where;
    const char* sql;
    std::vector<std::string> values;
    std::optional<connection> link;
    result<rows> outcome;

    void run() {
        if (link) {
            outcome = link->run(sql, values);
            if (!link->is_broken()) // An idle one breaks unnoticed when the database restarts.
                return;
            link.reset();
        }
        result<connection> opened = connection::open(where);
        outcome = opened ? link.emplace(std::move(*opened)).run(sql, values) : opened.error();
    }
};

} // namespace

task<result<rows>> pool::run_with(const char* sql, std::vector<std::string> values) {
    const clock::time_point deadline = clock::now() + statement_timeout;
    const auto job = std::make_shared<statement>(statement{where_, sql, std::move(values)});
    const std::function<void()> work = [job] { job->run(); };
    async::wait_end end = async::wait_end::timed_out;
    const auto permit = co_await slots_.acquire();
    if (clock::now() < deadline) {
        if (!idle_.empty()) {
            job->link = std::move(idle_.back());
            idle_.pop_back();
        }
        end = co_await async::run_blocking(work, std::stop_token(), deadline);
    }
    if (end != async::wait_end::raised)
        co_return fail("{}: no answer in {} s", where_.name, statement_timeout.count());
    if (job->link && !job->link->is_broken())
        idle_.push_back(std::move(*job->link));
    co_return std::move(job->outcome);
}

} // namespace belay::store::postgres
