// The leases that this server has on sessions, alerts and notifications. Loop thread only.
#pragma once

#include "store/postgres/pool.hpp"

namespace belay::store::postgres {

/// How long a lease lasts without renewal, as an SQL interval.
inline constexpr std::string_view lease_length = "10 seconds";

/// 128 random bits, in hex.
std::string new_token();

class leases {
public:
    /// It has a connection of its own, so that no backlog of writes delays a renewal.
    explicit leases(const address& where) : database_(where, 1) {}

    /// Renews this token until it is dropped. `on_lost` is called if no session's row has it.
    void hold(const std::string& token, std::function<void()> on_lost = {});
    void drop(const std::string& token) { held_.erase(token); }

    /// The tokens, with commas between them.
    std::string list() const;

    /// Fails also if the database takes no writes.
    task<result<void>> renew();

private:
    pool database_;
    std::map<std::string, std::function<void()>> held_;
};

} // namespace belay::store::postgres
