// `journal cost`: what stored sessions cost, and whether LiteLLM agrees.
#include "audit/cost.hpp"
#include "audit/session_view.hpp"
#include "cli/commands/journal/journal.hpp"
#include "cli/terminal/console.hpp"
#include "model/spend.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <algorithm>

namespace belay::cli {
namespace {

using model::usage_totals;

struct cost_options {
    std::vector<std::string> sessions;
    std::string store;
    audit::proxy_access proxy; ///< With no URL, nothing is compared.
    bool json = false;
};

/// False if a journal could not be read. The others still count.
bool read_into(audit::cost_totals& totals, const store::journal_list& journals) {
    for (const auto& stored : journals) {
        const auto events = stored->events();
        if (!events) {
            print_error("left out of the totals: " + events.error().message);
            continue;
        }
        ++totals.sessions;
        for (const json::object& event : *events)
            if (model::is_charge(event))
                totals.add(event);
    }
    return totals.sessions == journals.size();
}

std::string cost_text(const usage_totals& sum) {
    if (sum.unpriced_replies == 0 || sum.unpriced_replies == sum.replies)
        return audit::dollars(sum.cost_usd());
    return fmt::format("{} + {} unpriced", audit::dollars(sum.known_cost_usd),
                       sum.unpriced_replies);
}

void print_table(console& screen, const audit::cost_totals& totals) {
    const std::string sessions = support::count_of(totals.sessions, "session");
    std::size_t width = sessions.size();
    for (const auto& item : totals.by_model)
        width = std::max(width, support::printable_line(item.first).size());
    const auto line = [&](std::string_view day, std::string_view name, const auto&... columns) {
        screen.put_text(fmt::format(
            "{:<10}  {}  {:>7}  {:>11}  {:>11}  {:>9}  {}\n", support::printable_line(day),
            fmt::format("{:<{}}", support::printable_line(name), width), columns...));
    };
    const auto row = [&](std::string_view day, std::string_view name, const usage_totals& sum) {
        line(day, name, sum.replies, sum.used.input_tokens, sum.used.cached_tokens,
             sum.used.output_tokens, cost_text(sum));
    };

    line("Day (UTC)", "Model", "Calls", "Input", "Cached", "Output", "Cost");
    for (const auto& [day, models] : totals.by_day)
        for (const auto& [name, sum] : models)
            row(day, name, sum);
    if (totals.by_day.size() > 1)
        for (const auto& [name, sum] : totals.by_model)
            row("All days", name, sum);
    row("Total", sessions, totals.total);
}

void print_comparison(console& screen, const audit::cost_totals& totals) {
    screen.put_text(fmt::format(
        "\nThe proxy logged {} for {}: {} equal, {} different, {} missing from its logs, {} "
        "unpriced in the journal.\n",
        audit::dollars(totals.proxy_spend()), support::count_of(totals.billed.size(), "call"),
        totals.count("equal"), totals.count("different"), totals.count("missing"),
        totals.count("unpriced")));
    for (const audit::billed_call& call : totals.billed)
        if (call.status() != "equal")
            screen.put_text(support::printable_line(
                fmt::format("  {:<9}  {} {} {}: journal {}, proxy {}", call.status(),
                            call.session_id, call.model, call.request_id,
                            audit::dollars(call.cost_usd), audit::dollars(call.spend_usd))));
}

task<int> journal_cost(const cost_options& options) {
    const auto journals = journals_named(options.store, options.sessions);
    if (!journals)
        co_return refuse_usage(journals.error());
    audit::cost_totals totals;
    bool sound = read_into(totals, *journals);

    bool compared = false;
    if (!options.proxy.url.empty()) {
        totals.keep_proxied_calls();
        const auto asked = co_await audit::look_up_spend(options.proxy, totals.billed);
        if (!asked)
            print_error("cannot read the spend logs: " + asked.error().message);
        compared = asked.has_value();
        sound = sound && compared && totals.count("different") + totals.count("missing") == 0;
    }

    console screen;
    if (options.json) {
        screen.put_json(support::to_json_text(totals.to_json(compared)));
    } else {
        print_table(screen, totals);
        if (compared)
            print_comparison(screen, totals);
    }
    co_return sound ? exit_code::success : exit_code::error;
}

} // namespace

command cost_command() {
    const auto given = std::make_shared<cost_options>();
    return {"cost",
            "Total stored sessions by model and day",
            {sessions_option(given->sessions),
             {"--spend-logs", "URL", "Reconcile with this LiteLLM proxy", &given->proxy.url},
             {"--api-key-env", "NAME", "The variable that holds the proxy's key",
              &given->proxy.key_variable},
             store_option(given->store),
             json_option(given->json)},
            [given] { return journal_cost(*given); }};
}

} // namespace belay::cli
