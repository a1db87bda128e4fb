#include "model/spend.hpp"

#include "journal/events.hpp"
#include "support/json/fields.hpp"

#include <cmath>

namespace belay::model {

usage usage::from_json(const json::object& fields) {
    return {.input_tokens = count_field(fields, "input_tokens"),
            .cached_tokens = count_field(fields, "cached_tokens"),
            .output_tokens = count_field(fields, "output_tokens")};
}

json::object usage::to_json() const {
    return {{"input_tokens", input_tokens},
            {"cached_tokens", cached_tokens},
            {"output_tokens", output_tokens}};
}

bool is_charge(const json::object& event) {
    const event_type type = journal::type_of(event);
    return type == event_type::assistant ||
           (type == event_type::compaction && event.contains("usage"));
}

void usage_totals::add(const json::object& charge) {
    const usage more = usage::from_json(object_field(charge, "usage"));
    used.input_tokens += more.input_tokens;
    used.cached_tokens += more.cached_tokens;
    used.output_tokens += more.output_tokens;
    ++replies;

    // Round away floating-point error, so that 0.1 + 0.2 does not exceed a cap of 0.3.
    constexpr double scale = 1e12;
    if (const auto cost = amount_field(charge, "cost_usd"))
        known_cost_usd = std::round((known_cost_usd + *cost) * scale) / scale;
    else
        ++unpriced_replies;
}

std::optional<double> usage_totals::cost_usd() const {
    return unpriced_replies == 0 ? std::optional(known_cost_usd) : std::nullopt;
}

json::object usage_totals::to_json() const {
    return {{"replies", replies},
            {"usage", used.to_json()},
            {"cost_usd", json::value_from(cost_usd())}};
}

void spend::apply(const json::object& event) {
    if (!is_charge(event))
        return;
    total_.add(event);
    by_model_[std::string(text_field(event, "model"))].add(event);
    estimated_tokens_ += count_field(event, "estimated_tokens");
}

std::int64_t spend::tokens() const {
    return total_.used.input_tokens + total_.used.output_tokens + estimated_tokens_;
}

std::string spend::unpriced_model() const {
    for (const auto& [name, sum] : by_model_)
        if (!sum.cost_usd())
            return name;
    return {};
}

json::object spend::totals() const {
    json::object fields = total_.to_json();
    fields.erase("replies");
    json::object& models = fields["by_model"].emplace_object();
    for (const auto& [name, sum] : by_model_)
        models[name] = sum.to_json();
    return fields;
}

} // namespace belay::model
