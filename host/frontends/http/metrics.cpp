#include "frontends/http/metrics.hpp"

#include "journal/events.hpp"
#include "model/spend.hpp"
#include "support/json/fields.hpp"

#include <fmt/format.h>

#include <cmath>
#include <vector>

namespace belay::frontends {
namespace {

struct definition {
    metric id;
    std::string_view name; ///< A counter's ends in _total.
    std::string_view help;
    std::string_view label = {};
    std::vector<std::string> zeroes = {""}; ///< Labels exported as 0 at start, for rate().
};

const std::vector<definition>& definitions() {
    using enum metric;
    static const std::vector<definition> all{
        {sessions_in_flight, "sessions_in_flight", "Sessions that are running a prompt."},
        {approvals_pending, "approvals_pending", "Calls that wait for a person."},
        {runs,
         "runs_total",
         "Prompts that have ended.",
         "outcome",
         {"answer", "refusal", "limit", "error", "cancelled"}},
        {tool_decisions,
         "tool_decisions_total",
         "The gate's decisions.",
         "decision",
         {"allow", "deny", "refuse"}},
        {hook_failures, "hook_failures_total", "Hooks that failed."},
        {notifications_pending, "notifications_pending",
         "Results that are not delivered yet, for all servers of the store."},
        {notifications_lost, "notifications_lost_total", "Results whose delivery was given up."},
        {model_replies, "model_replies_total", "Requests that a model answered."},
        {unpriced_replies, "model_unpriced_replies_total", "Replies of unknown cost."},
        {model_retries, "model_retries_total", "Failed requests that were retried or fell back."},
        {tokens,
         "tokens_total",
         "Tokens used. Input includes cached.",
         "kind",
         {"input", "cached", "output"}},
        {cost, "cost_usd_total", "The cost of replies, where it is known."},
        {alerts,
         "alerts_total",
         "Alerts received.",
         "status",
         {"started", "repeat", "resolved", "deferred"}},
        {alerts_shared, "alerts_shared_total", "Alerts that share another's diagnosis."},
        {alert_retries, "alert_retries_total", "Diagnoses that failed and went back to the queue."},
        {alert_queue_depth, "alert_queue_depth", "Alerts that wait, for all servers of the store."},
        {alert_queue_age, "alert_queue_age_seconds", "The age of the oldest waiting alert."},
        {alert_cost_today, "alert_cost_today_usd", "What counts toward today's cap on alerts."},
        {reloads, "reloads_total", "Reloads of the manifest.", "outcome", {"loaded", "refused"}},
        {connections, "http_connections", "Open connections."},
        {event_streams, "event_streams", "Open event streams."},
        {responses, "http_responses_total", "HTTP responses.", "code", {}},
        {accept_failures, "http_accept_failures_total", "Failures to accept a connection."}};
    return all;
}

} // namespace

void metrics::add(metric which, std::string_view label, double amount) {
    values_[which][std::string(label)] += amount;
}

void metrics::observe(const json::object& event) {
    const event_type type = journal::type_of(event);
    if (type == event_type::result)
        add(metric::runs, text_field(event, "outcome"));
    else if (type == event_type::tool_decision)
        add(metric::tool_decisions, text_field(event, "decision"));
    else if (type == event_type::hook_failed)
        add(metric::hook_failures);
    else if (type == event_type::model_retry || type == event_type::model_fallback)
        add(metric::model_retries);
    if (!model::is_charge(event))
        return;

    add(metric::model_replies);
    const json::object& used = object_field(event, "usage");
    for (const std::string kind : {"input", "cached", "output"})
        add(metric::tokens, kind, amount_field(used, kind + "_tokens").value_or(0));
    if (const auto cost = amount_field(event, "cost_usd"))
        add(metric::cost, {}, *cost);
    else
        add(metric::unpriced_replies);
}

std::string metrics::text() const {
    std::string out;
    for (const definition& family : definitions()) {
        out += fmt::format("# HELP belay_{0} {1}\n# TYPE belay_{0} {2}\n", family.name, family.help,
                           family.name.ends_with("_total") ? "counter" : "gauge");
        std::map<std::string, double> samples;
        if (const auto found = values_.find(family.id); found != values_.end())
            samples = found->second;
        for (const std::string& label : family.zeroes)
            samples.emplace(label, 0);
        for (const auto& [label, value] : samples)
            out +=
                fmt::format("belay_{}{} {}\n", family.name,
                            label.empty() ? "" : fmt::format(R"({{{}="{}"}})", family.label, label),
                            std::isinf(value) ? "+Inf" : fmt::to_string(value));
    }
    return out;
}

} // namespace belay::frontends
