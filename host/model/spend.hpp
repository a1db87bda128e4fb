// What a session has used.
#pragma once

#include <belay/json.hpp>

#include <map>
#include <optional>
#include <string>

namespace belay::model {

struct usage {
    std::int64_t input_tokens = 0;       ///< Includes the next two.
    std::int64_t cached_tokens = 0;      ///< Read from the server's prompt cache.
    std::int64_t cache_write_tokens = 0; ///< Written to it. It affects only the price.
    std::int64_t output_tokens = 0;

    static usage from_json(const json::object& fields);
    json::object to_json() const;
};

/// Whether the event stands for a request that a model answered: a reply or a summary.
bool is_charge(const json::object& event);

/// A sum of charges.
struct usage_totals {
    std::int64_t replies = 0;
    std::int64_t unpriced_replies = 0;
    usage used;
    double known_cost_usd = 0;

    void add(const json::object& charge);

    /// Unknown if any reply's cost was.
    std::optional<double> cost_usd() const;

    /// `replies`, `usage` and `cost_usd`.
    json::object to_json() const;
};

class spend {
public:
    /// Adds any event that has a reply's usage and cost, and skips the rest.
    void apply(const json::object& event);

    /// Input and output together, with an estimate for replies whose server gave no count.
    std::int64_t tokens() const;

    /// Unknown if any reply's cost was.
    std::optional<double> cost_usd() const { return total_.cost_usd(); }

    /// A model whose reply had no known cost; empty if there is none.
    std::string unpriced_model() const;

    /// `usage`, `cost_usd` and `by_model`, as in a `result` event.
    json::object totals() const;

private:
    usage_totals total_;
    std::map<std::string, usage_totals> by_model_;
    std::int64_t estimated_tokens_ = 0;
};

} // namespace belay::model
