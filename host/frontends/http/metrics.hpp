// What the server counts, for Prometheus. No I/O.
#pragma once

#include <belay/json.hpp>

#include <map>
#include <string>

namespace belay::frontends {

enum class metric {
    sessions_in_flight,
    approvals_pending,
    runs,
    tool_decisions,
    hook_failures,
    notifications_pending,
    notifications_lost,
    model_replies,
    unpriced_replies,
    model_retries,
    tokens,
    cost,
    alerts,
    alerts_shared,
    alert_retries,
    alert_queue_depth,
    alert_queue_age,
    alert_cost_today,
    reloads,
    connections,
    event_streams,
    responses,
    accept_failures,
};

/// /metrics needs no token, so labels come only from the host's own fixed values.
class metrics {
public:
    void add(metric which, std::string_view label = {}, double amount = 1);
    void set(metric which, double value) { values_[which][""] = value; }

    /// Counts a session's stored event.
    void observe(const json::object& event);

    /// In Prometheus's text format.
    std::string text() const;

private:
    std::map<metric, std::map<std::string, double>> values_;
};

} // namespace belay::frontends
