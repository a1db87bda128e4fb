#include "frontends/alerts/alert_budget.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace belay::frontends {
namespace {

constexpr double default_daily_cap = 10;
constexpr double default_reserves_in_cap = 10;
constexpr double rounding_error = 1e-9;

bool is_free(const manifest::model_entry& entry) {
    if (entry.price)
        return entry.price->input == 0 && entry.price->output == 0;
    return entry.provider == "replay";
}

/// A model that costs nothing is taken to be a local one, which serves a request at a time.
std::size_t default_concurrency(const std::vector<manifest::model_entry>& models) {
    if (std::ranges::all_of(models, &manifest::model_entry::is_none))
        return 4;
    const bool has_local_model = std::ranges::any_of(
        models, [](const manifest::model_entry& one) { return is_free(one) && !one.is_none(); });
    return has_local_model ? 2 : 16;
}

} // namespace

alert_budget alert_budget::of(const manifest::manifest& described) {
    const std::optional<double>& chosen = described.alerts.max_daily_cost_usd;
    const double cap = chosen.value_or(default_daily_cap);
    const double share = described.limits.max_cost_usd.value_or(cap / default_reserves_in_cap);
    return {.max_concurrent =
                described.alerts.max_concurrent.value_or(default_concurrency(described.models)),
            .daily_cap = cap,
            .reserve = std::ranges::all_of(described.models, is_free) ? 0 : share,
            .unknown_cost = chosen ? std::numeric_limits<double>::infinity() : share};
}

double alert_budget::spent(const store::alert_spend& today) const {
    if (today.unpriced == 0)
        return today.known_usd;
    return today.known_usd + static_cast<double>(today.unpriced) * unknown_cost;
}

bool alert_budget::is_used_up(const store::alert_spend& today) const {
    return spent(today) + rounding_error >= daily_cap;
}

bool alert_budget::has_room(const store::alert_spend& today) const {
    double committed = spent(today);
    for (const double so_far : today.running_usd)
        committed += std::max(reserve - so_far, 0.0);
    return committed + rounding_error < daily_cap;
}

std::string alert_budget::why_used_up(const store::alert_spend& today) const {
    if (std::isinf(spent(today)))
        return "alerts.max_daily_cost_usd is set, but the cost of a diagnosis was unknown today; "
               "give the model a `price` in the manifest";
    return fmt::format("alerts.max_daily_cost_usd ({:g}) is used up: ${:.4g} is spent today",
                       daily_cap, spent(today));
}

} // namespace belay::frontends
