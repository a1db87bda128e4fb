#include "audit/cost.hpp"

#include "support/json/fields.hpp"

#include <algorithm>

namespace belay::audit {
namespace {

json::object describe(const model::usage_totals& sum) {
    json::object fields = sum.to_json();
    fields["known_cost_usd"] = sum.known_cost_usd;
    fields["unpriced_replies"] = sum.unpriced_replies;
    return fields;
}

json::object describe_comparison(const cost_totals& totals) {
    json::object fields{{"spend_usd", totals.proxy_spend()}};
    for (const std::string_view status : {"equal", "different", "missing", "unpriced"})
        fields[status] = totals.count(status);
    json::array& replies = fields["replies"].emplace_array();
    for (const billed_call& call : totals.billed)
        replies.emplace_back(json::object{{"session_id", call.session_id},
                                          {"request_id", call.request_id},
                                          {"model", call.model},
                                          {"status", call.status()},
                                          {"cost_usd", json::value_from(call.cost_usd)},
                                          {"spend_usd", json::value_from(call.spend_usd)}});
    return fields;
}

} // namespace

void cost_totals::add(const json::object& charge) {
    const auto text = [&](std::string_view key) { return std::string(text_field(charge, key)); };
    total.add(charge);
    by_model[text("model")].add(charge);
    by_day[text("time").substr(0, std::string_view("YYYY-MM-DD").size())][text("model")].add(
        charge);
    if (charge.contains("request_id") || charge.contains("proxy_call_id"))
        billed.push_back({text("session_id"), text("model"), text("time"), text("request_id"),
                          text("proxy_call_id"), amount_field(charge, "cost_usd")});
}

void cost_totals::keep_proxied_calls() {
    const auto is_direct = [](const billed_call& call) { return call.proxy_call_id.empty(); };
    if (!std::ranges::all_of(billed, is_direct))
        std::erase_if(billed, is_direct);
}

std::size_t cost_totals::count(std::string_view status) const {
    return std::ranges::count(billed, status, &billed_call::status);
}

double cost_totals::proxy_spend() const {
    double spend = 0;
    for (const billed_call& call : billed)
        spend += call.spend_usd.value_or(0);
    return spend;
}

json::object cost_totals::to_json(bool compared) const {
    json::object report = describe(total);
    report["sessions"] = sessions;
    json::object& models = report["by_model"].emplace_object();
    for (const auto& [name, sum] : by_model)
        models[name] = describe(sum);
    json::object& days = report["by_day"].emplace_object();
    for (const auto& [day, sums] : by_day) {
        json::object& that_day = days[day].emplace_object();
        for (const auto& [name, sum] : sums)
            that_day[name] = describe(sum);
    }
    if (compared)
        report["spend_logs"] = describe_comparison(*this);
    return report;
}

} // namespace belay::audit
