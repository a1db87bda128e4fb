// Compares the costs in journals with a LiteLLM proxy's spend logs.
#pragma once

#include "async/task.hpp"
#include "support/result.hpp"

#include <optional>
#include <string>
#include <vector>

namespace belay::audit {

/// A request that may have gone through the proxy.
struct billed_call {
    std::string session_id;
    std::string model;
    std::string time;
    std::string request_id;
    std::string proxy_call_id;
    std::optional<double> cost_usd;  ///< The journal's figure.
    std::optional<double> spend_usd; ///< The proxy's, if it has a row.

    /// `equal`, `different`, `missing` (from the logs) or `unpriced` (in the journal).
    std::string_view status() const;
};

struct proxy_access {
    std::string url;
    std::string key_variable; ///< Empty for LITELLM_API_KEY, which need not be set.
};

/// Fills in each `spend_usd`. It waits a little for the rows of calls that were just made, as the
/// proxy writes them in batches.
task<result<void>> look_up_spend(const proxy_access& proxy, std::vector<billed_call>& calls);

} // namespace belay::audit
