// Alertmanager's webhook: puts each new firing alert in the queue. Loop thread only.
#pragma once

#include "frontends/alerts/alert_runner.hpp"
#include "frontends/http/exchange.hpp"

namespace belay::frontends {

struct webhook_receiver {
    const runtime::deployment& deployed;
    store::alert_queue& queue;
    alert_runner& runner;
    metrics& counted;

    /// Answers once the alerts are stored. `sender` is the name of the token.
    task<response> receive(const json::object& webhook, std::string sender) const;
};

} // namespace belay::frontends
