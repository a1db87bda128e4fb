#include "store/postgres/leases.hpp"

#include <fmt/format.h>

#include <random>
#include <ranges>

namespace belay::store::postgres {
namespace {

constexpr const char* renew_leases = R"(
    WITH alerts AS (UPDATE belay_alerts SET lease_until = now() + $2::interval
                    WHERE lease = ANY (string_to_array($1, ','))),
    outbox AS (UPDATE belay_outbox SET lease_until = now() + $2::interval
               WHERE lease = ANY (string_to_array($1, ',')))
    UPDATE belay_sessions SET lease_until = now() + $2::interval
    WHERE lease = ANY (string_to_array($1, ','))
    RETURNING lease)";

} // namespace

std::string new_token() {
    std::random_device bits;
    return fmt::format("{:08x}{:08x}{:08x}{:08x}", bits(), bits(), bits(), bits());
}

void leases::hold(const std::string& token, std::function<void()> on_lost) {
    held_[token] = std::move(on_lost);
}

std::string leases::list() const {
    return fmt::to_string(fmt::join(held_ | std::views::keys, ","));
}

task<result<void>> leases::renew() {
    auto unconfirmed = held_;
    const std::string tokens = list();
    const result<rows> renewed = co_await database_.run(renew_leases, tokens, lease_length);
    if (!renewed)
        co_return renewed.error();
    for (const row& confirmed : *renewed)
        unconfirmed.erase(confirmed[0]);
    for (const auto& [token, on_lost] : unconfirmed)
        if (on_lost && held_.contains(token))
            on_lost();
    co_return result<void>();
}

} // namespace belay::store::postgres
