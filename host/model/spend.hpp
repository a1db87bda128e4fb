// What a session has used.
#pragma once

#include <belay/json.hpp>

#include <optional>
#include <string>

namespace belay::model {

class spend {
public:
    /// Adds any event that has a reply's usage and cost, and skips the rest.
    void apply(const json::object& event);

    /// Input and output together.
    std::int64_t tokens() const;

    /// Unknown if any reply's cost was.
    std::optional<double> cost_usd() const;

    /// A model whose reply had no known cost; empty if there is none.
    std::string unpriced_model() const;

    /// `usage`, `cost_usd` and `by_model`, as in a `result` event.
    json::object totals() const;
};

} // namespace belay::model
