// `belay journal cost`: what stored sessions cost, and whether LiteLLM agrees.
#pragma once

#include "io/task.hpp"

#include <string>
#include <vector>

namespace belay::cli {

struct cost_options {
    std::vector<std::string> sessions; ///< Ids or files. Every stored session if there are none.
    std::string spend_logs;            ///< A LiteLLM proxy's URL, or empty.
    std::string api_key_env;           ///< The variable that holds the proxy's key, or empty.
    bool json = false;
};

/// Prints the report, and gives the exit code.
task<int> journal_cost(const cost_options& options);

} // namespace belay::cli
