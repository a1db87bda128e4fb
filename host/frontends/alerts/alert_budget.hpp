// How many alerts may be diagnosed at once, and what they may cost. No I/O.
#pragma once

#include "manifest/manifest.hpp"
#include "store/alert_queue.hpp"

namespace belay::frontends {

struct alert_budget {
    std::size_t max_concurrent;
    double daily_cap;

    /// The amount reserved for a running diagnosis, until it has spent more.
    double reserve;

    /// The cost assumed for a diagnosis that has a reply of unknown cost.
    double unknown_cost;

    static alert_budget of(const manifest::manifest& described);

    double spent(const store::alert_spend& today) const;
    bool is_used_up(const store::alert_spend& today) const;
    bool is_overspent(const store::alert_spend& today) const { return spent(today) > daily_cap; }

    /// Whether one more may start beside those in flight.
    bool has_room(const store::alert_spend& today) const;

    std::string why_used_up(const store::alert_spend& today) const;
};

} // namespace belay::frontends
