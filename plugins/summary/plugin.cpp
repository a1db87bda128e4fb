// Sums a run up in one line for the user.
#include "support/text/text.hpp"

#include <belay/plugin.hpp>

#include <fmt/core.h>

namespace belay::summary {
namespace {

std::string describe_cost(const json::object& totals) {
    const json::value* cost = totals.if_contains("cost_usd");
    if (!cost || !cost->is_number())
        return "cost unknown";
    const auto dollars = cost->to_number<double>();
    return dollars > 0 && dollars < 0.0001 ? "cost under $0.0001"
                                           : fmt::format("cost ${:.4f}", dollars);
}

stop_answer sum_up(stop& event) {
    const json::object& totals = event.totals();
    if (totals.empty()) // Another agent's run, under `belay hook`.
        return {};
    const auto counted = [&](std::string_view key, std::string_view noun) {
        return support::count_of(field_or<std::size_t>(totals, key), noun);
    };
    const json::object& usage = object_field(totals, "usage");
    const auto cached = field_or<std::size_t>(usage, "cached_tokens");
    return {.note = fmt::format(
                "{}, {}, {}, {}; {} tokens in{}, {} out; {}", counted("steps", "step"),
                counted("calls", "call"), counted("denials", "denial"), counted("errors", "error"),
                field_or<std::size_t>(usage, "input_tokens"),
                cached > 0 ? fmt::format(" ({} cached)", cached) : "",
                field_or<std::size_t>(usage, "output_tokens"), describe_cost(totals))};
}

void setup(instance& plugin) {
    plugin.on_stop(sum_up, {.non_blocking = true});
}

} // namespace
} // namespace belay::summary

BELAY_PLUGIN(.name = "summary", .version = BELAY_VERSION,
             .description = "Notes a run's calls, denials, errors, tokens and cost.",
             .setup = belay::summary::setup)
