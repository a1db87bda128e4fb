#include "cli/commands.hpp"
#include "cli/journal_cost.hpp"

namespace belay::cli {
namespace {

command cost_command() {
    const auto given = std::make_shared<cost_options>();
    return {
        "cost",
        "Total stored sessions by model and day",
        {{"SESSION", "", "Ids or files; all stored sessions by default", &given->sessions},
         {"--spend-logs", "URL", "Reconcile with this LiteLLM proxy", &given->spend_logs},
         {"--api-key-env", "NAME", "The variable that holds the proxy's key", &given->api_key_env},
         {"--json", "", "Print one JSON value", &given->json}},
        [given] { return journal_cost(*given); }};
}

} // namespace

command journal_command() {
    return {.name = "journal", .job = "Read stored sessions", .subcommands = {cost_command()}};
}

} // namespace belay::cli
