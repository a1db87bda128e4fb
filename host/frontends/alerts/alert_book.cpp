#include "frontends/alerts/alert_book.hpp"

#include "support/json/fields.hpp"

#include <algorithm>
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

} // namespace

alert_budget alert_budget::of(const manifest::manifest& described) {
    const std::optional<double>& chosen = described.alerts.max_daily_cost_usd;
    const double cap = chosen.value_or(default_daily_cap);
    const double share = described.limits.max_cost_usd.value_or(cap / default_reserves_in_cap);
    return {.daily_cap = cap,
            .reserve = std::ranges::all_of(described.models, is_free) ? 0 : share,
            .unknown_cost = chosen ? std::numeric_limits<double>::infinity() : share};
}

void alert_book::apply(const json::object& record, day when) {
    turn_to(when);
    const std::string_view type = text_field(record, "type");
    const std::string id(text_field(record, "session_id"));
    if (type == "started") {
        by_key_[std::string(text_field(record, "key"))] = {id, when};
        unfinished_[id] = 0;
    } else if (type == "resumed") {
        ++unfinished_[id];
    } else if (type == "charged") {
        const std::optional<double> cost = amount_field(record, "cost_usd");
        known_today_ += cost.value_or(0);
        spent_by_unfinished_[id] += cost.value_or(0);
        if (!cost)
            unpriced_today_.insert(id);
    } else if (type == "ended" || type == "dropped") {
        unfinished_.erase(id);
        spent_by_unfinished_.erase(id);
        if (type == "dropped")
            std::erase_if(by_key_, [&](const auto& seen) { return seen.second.session_id == id; });
    }
}

void alert_book::turn_to(day today) {
    if (today <= today_)
        return;
    today_ = today;
    known_today_ = 0;
    unpriced_today_.clear();
    std::erase_if(by_key_, [today](const auto& seen) {
        return seen.second.started < today - days_remembered;
    });
}

const std::string* alert_book::session_of(const std::string& key) const {
    const auto found = by_key_.find(key);
    return found == by_key_.end() ? nullptr : &found->second.session_id;
}

double alert_book::spent_today() const {
    if (unpriced_today_.empty())
        return known_today_;
    return known_today_ + static_cast<double>(unpriced_today_.size()) * budget_.unknown_cost;
}

bool alert_book::has_room() const {
    double committed = spent_today();
    for (const std::string& id : in_flight_) {
        const auto spent = spent_by_unfinished_.find(id);
        if (spent == spent_by_unfinished_.end())
            committed += budget_.reserve;
        else if (!unpriced_today_.contains(id))
            committed += std::max(budget_.reserve - spent->second, 0.0);
    }
    return committed + rounding_error < budget_.daily_cap;
}

} // namespace belay::frontends
