// `journal cost`: what stored sessions cost, and whether LiteLLM agrees.
#include "cli/console.hpp"
#include "cli/journal.hpp"
#include "cli/journal_cost_proxy.hpp"
#include "cli/journal_story.hpp"
#include "journal/reader.hpp"
#include "model/fields.hpp"
#include "model/spend.hpp"
#include "support/json_text.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace belay::cli {
namespace {

namespace fs = std::filesystem;
using model::tally;

struct cost_options {
    std::vector<std::string> sessions;
    proxy_access proxy; ///< With no URL, nothing is compared.
    bool json = false;
};

struct ledger {
    std::size_t sessions = 0;
    tally total;
    std::map<std::string, tally> by_model;
    std::map<std::string, std::map<std::string, tally>> by_day; ///< In UTC, then by model.
    std::vector<billed_call> billed;

    void add(const json::object& charge) {
        const auto text = [&](std::string_view key) {
            return std::string(text_field(charge, key));
        };
        total.add(charge);
        by_model[text("model")].add(charge);
        by_day[text("time").substr(0, std::string_view("YYYY-MM-DD").size())][text("model")].add(
            charge);
        if (charge.contains("request_id") || charge.contains("proxy_call_id"))
            billed.push_back({text("session_id"), text("model"), text("time"), text("request_id"),
                              text("proxy_call_id"), model::amount_field(charge, "cost_usd")});
    }

    /// LiteLLM's header tells its calls from other servers', unless a gateway took it off them all.
    void keep_proxied_calls() {
        const auto is_direct = [](const billed_call& call) { return call.proxy_call_id.empty(); };
        if (!std::ranges::all_of(billed, is_direct))
            std::erase_if(billed, is_direct);
    }

    std::size_t count(std::string_view status) const {
        return std::ranges::count(billed, status, &billed_call::status);
    }
};

/// False if a journal could not be read. The others still count.
bool read_into(ledger& books, const std::vector<fs::path>& files) {
    for (const fs::path& file : files) {
        const auto events = journal::read_events(file);
        if (!events) {
            print_error("left out of the totals: " + events.error().message);
            continue;
        }
        ++books.sessions;
        for (const json::object& event : *events)
            if (model::is_charge(event))
                books.add(event);
    }
    return books.sessions == files.size();
}

json::object describe(const tally& sum) {
    json::object fields = sum.to_json();
    fields["known_cost_usd"] = sum.known_cost_usd;
    fields["unpriced_replies"] = sum.unpriced_replies;
    return fields;
}

double total_spend(const ledger& books) {
    double total = 0;
    for (const billed_call& call : books.billed)
        total += call.spend_usd.value_or(0);
    return total;
}

json::object describe_comparison(const ledger& books) {
    json::object fields{{"spend_usd", total_spend(books)}};
    for (const std::string_view status : {"equal", "different", "missing", "unpriced"})
        fields[status] = books.count(status);
    json::array& replies = fields["replies"].emplace_array();
    for (const billed_call& call : books.billed)
        replies.emplace_back(json::object{{"session_id", call.session_id},
                                          {"request_id", call.request_id},
                                          {"model", call.model},
                                          {"status", call.status()},
                                          {"cost_usd", json::value_from(call.cost_usd)},
                                          {"spend_usd", json::value_from(call.spend_usd)}});
    return fields;
}

void print_json(console& screen, const ledger& books, bool compared) {
    json::object report = describe(books.total);
    report["sessions"] = books.sessions;
    json::object& by_model = report["by_model"].emplace_object();
    for (const auto& [name, sum] : books.by_model)
        by_model[name] = describe(sum);
    json::object& by_day = report["by_day"].emplace_object();
    for (const auto& [day, models] : books.by_day) {
        json::object& that_day = by_day[day].emplace_object();
        for (const auto& [name, sum] : models)
            that_day[name] = describe(sum);
    }
    if (compared)
        report["spend_logs"] = describe_comparison(books);
    screen.put_json(support::to_json_text(report));
}

std::string cost_text(const tally& sum) {
    if (sum.unpriced_replies == 0 || sum.unpriced_replies == sum.replies)
        return dollars(sum.cost_usd());
    return fmt::format("{} + {} unpriced", dollars(sum.known_cost_usd), sum.unpriced_replies);
}

void print_table(console& screen, const ledger& books) {
    const std::string sessions = support::count_of(books.sessions, "session");
    std::size_t width = sessions.size();
    for (const auto& entry : books.by_model)
        width = std::max(width, support::printable_line(entry.first).size());
    const auto line = [&](std::string_view day, std::string_view name, const auto&... columns) {
        screen.put_text(fmt::format(
            "{:<10}  {}  {:>7}  {:>11}  {:>11}  {:>9}  {}\n", support::printable_line(day),
            fmt::format("{:<{}}", support::printable_line(name), width), columns...));
    };
    const auto row = [&](std::string_view day, std::string_view name, const tally& sum) {
        line(day, name, sum.replies, sum.used.input_tokens, sum.used.cached_tokens,
             sum.used.output_tokens, cost_text(sum));
    };

    line("Day (UTC)", "Model", "Calls", "Input", "Cached", "Output", "Cost");
    for (const auto& [day, models] : books.by_day)
        for (const auto& [name, sum] : models)
            row(day, name, sum);
    if (books.by_day.size() > 1)
        for (const auto& [name, sum] : books.by_model)
            row("All days", name, sum);
    row("Total", sessions, books.total);
}

void print_comparison(console& screen, const ledger& books) {
    screen.put_text(fmt::format(
        "\nThe proxy logged {} for {}: {} equal, {} different, {} missing from its logs, {} "
        "unpriced in the journal.\n",
        dollars(total_spend(books)), support::count_of(books.billed.size(), "call"),
        books.count("equal"), books.count("different"), books.count("missing"),
        books.count("unpriced")));
    for (const billed_call& call : books.billed)
        if (call.status() != "equal")
            screen.put_text(support::printable_line(fmt::format(
                "  {:<9}  {} {} {}: journal {}, proxy {}", call.status(), call.session_id,
                call.model, call.request_id, dollars(call.cost_usd), dollars(call.spend_usd))));
}

task<int> journal_cost(const cost_options& options) {
    const auto files = journals_named(options.sessions);
    if (!files)
        co_return refuse_usage(files.error());
    ledger books;
    bool sound = read_into(books, *files);

    bool compared = false;
    if (!options.proxy.url.empty()) {
        books.keep_proxied_calls();
        const auto asked = co_await look_up_spend(options.proxy, books.billed);
        if (!asked)
            print_error("cannot read the spend logs: " + asked.error().message);
        compared = asked.has_value();
        sound = sound && compared && books.count("different") + books.count("missing") == 0;
    }

    console screen;
    if (options.json) {
        print_json(screen, books, compared);
    } else {
        print_table(screen, books);
        if (compared)
            print_comparison(screen, books);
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
             json_option(given->json)},
            [given] { return journal_cost(*given); }};
}

} // namespace belay::cli
