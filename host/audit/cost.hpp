// What stored sessions cost, by model and by day.
#pragma once

#include "audit/cost_proxy.hpp"
#include "model/spend.hpp"

#include <map>

namespace belay::audit {

struct cost_totals {
    std::size_t sessions = 0;
    model::usage_totals total;
    std::map<std::string, model::usage_totals> by_model;
    std::map<std::string, std::map<std::string, model::usage_totals>>
        by_day; ///< In UTC, then by model.
    std::vector<billed_call> billed;

    void add(const json::object& charge);

    /// Keeps the calls that have LiteLLM's call id, or all if none has one, since a gateway may
    /// strip that header.
    void keep_proxied_calls();

    /// How many billed calls have this status.
    std::size_t count(std::string_view status) const;

    /// What the proxy logged for the billed calls.
    double proxy_spend() const;

    /// What `journal cost --json` prints. `compared` adds the proxy's figures.
    json::object to_json(bool compared) const;
};

} // namespace belay::audit
