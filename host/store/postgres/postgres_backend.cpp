#include "store/postgres/postgres_backend.hpp"

#include "async/blocking.hpp"
#include "async/watched.hpp"
#include "store/postgres/postgres_outbox.hpp"
#include "store/postgres/postgres_queue.hpp"
#include "store/postgres/postgres_sessions.hpp"

#include <fcntl.h>

namespace belay::store::postgres {
namespace {

constexpr std::size_t pool_size = 4;
constexpr std::chrono::seconds renewal_interval{2};

constexpr const char* remove_expired = R"(
    WITH commands AS (DELETE FROM belay_commands WHERE sent < now() - interval '1 minute'),
    groups AS (DELETE FROM belay_groups WHERE shares_until < now()),
    charges AS (DELETE FROM belay_charges WHERE day < now() - make_interval(days => $1))
    DELETE FROM belay_alerts WHERE NOT is_pending AND received < now() - make_interval(days => $1))";

result<connection> open_listener(const address& where) {
    result<connection> link = connection::open(where);
    if (const result<rows> listens = link ? link->run_script("LISTEN belay") : link.error();
        !listens)
        return listens.error();
    return link;
}

class postgres_backend final : public backend {
public:
    postgres_backend(const executor& loop, const address& where, warning_sink warn)
        : where_(where), warn_(std::move(warn)),
          shared_{loop, pool(where, pool_size), leases(where), changes()}, sessions_(shared_),
          alerts_(shared_), notifications_(shared_), background_(loop) {
        const std::stop_token stop = closing_.get_token();
        background_.spawn(renew_leases(stop));
        background_.spawn(listen(stop));
        background_.spawn(clean_up(stop));
        background_.spawn(sessions_.serve_commands(stop));
    }

    session_store& sessions() override { return sessions_; }
    alert_queue& alerts() override { return alerts_; }
    outbox& notifications() override { return notifications_; }
    bool has_one_deployment() const override { return true; }
    task<result<void>> check_writable() override { co_return last_renewal_; }
    void stop_retrying() override { shared_.retries.request_stop(); }

    task<void> close() override {
        stop_retrying();
        closing_.request_stop();
        co_await background_.join();
    }

private:
    task<void> renew_leases(std::stop_token stop) {
        while (!stop.stop_requested()) {
            result<void> renewed = co_await shared_.leases.renew();
            if (renewed.has_value() != last_renewal_.has_value())
                warn_(renewed ? "the store works again"
                              : "the store is down: " + renewed.error().message);
            last_renewal_ = std::move(renewed);
            co_await async::sleep(renewal_interval, stop);
        }
    }

    task<void> listen(std::stop_token stop) {
        while (!stop.stop_requested()) {
            const auto link = std::make_shared<result<connection>>(failure());
            const std::function<void()> open = [link, where = where_] {
                *link = open_listener(where);
            };
            const async::wait_end end = co_await async::run_blocking(open, stop);
            if (end == async::wait_end::raised && *link)
                co_await relay_notifications(**link, stop);
            co_await async::sleep(std::chrono::seconds(1), stop);
        }
    }

    task<void> relay_notifications(connection& link, std::stop_token stop) {
        async::watched socket(shared_.loop,
                              support::descriptor(::fcntl(link.socket(), F_DUPFD_CLOEXEC, 0)));
        while (!stop.stop_requested()) {
            const auto topics = link.take_notifications();
            if (!topics)
                break;
            for (const std::string& topic : *topics)
                changes().signal(topic);
            co_await socket.readable(stop, clock::now() + std::chrono::seconds(1));
        }
    }

    task<void> clean_up(std::stop_token stop) {
        while (!stop.stop_requested()) {
            static_cast<void>(co_await shared_.database.run(remove_expired, repeat_window.count()));
            co_await async::sleep(std::chrono::hours(1), stop);
        }
    }

    address where_;
    warning_sink warn_;
    context shared_;
    postgres_sessions sessions_;
    postgres_queue alerts_;
    postgres_outbox notifications_;
    result<void> last_renewal_;
    std::stop_source closing_;
    async::task_group background_;
};

} // namespace

task<result<std::unique_ptr<backend>>> connect_backend(address where, warning_sink warn) {
    const std::function<result<connection>()> prepare = [&where] {
        return connection::open_and_migrate(where);
    };
    const result<connection> prepared = co_await async::compute_blocking(prepare);
    if (!prepared)
        co_return fail("cannot use the store: {}", prepared.error().message);
    const executor loop = co_await asio::this_coro::executor;
    co_return std::unique_ptr<backend>(
        std::make_unique<postgres_backend>(loop, where, std::move(warn)));
}

} // namespace belay::store::postgres
