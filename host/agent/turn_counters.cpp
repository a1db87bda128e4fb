#include "agent/turn_counters.hpp"

#include "support/text/text.hpp"

#include <algorithm>

namespace belay::agent {
namespace {

constexpr int times_to_warn = 3;
constexpr int failures_to_stop = 5;
constexpr std::size_t calls_remembered = 32;

} // namespace

turn_counters::turn_counters(const manifest::limits& limits, const model::spend& spent)
    : limits_(limits), spent_(spent) {}

void turn_counters::count_step(const model::reply& reply) {
    ++steps_;
    if (reply.correction.empty())
        continuations_ -= std::exchange(malformed_in_a_row_, 0);
    else
        ++malformed_in_a_row_;
}

std::optional<std::string> turn_counters::count_call(const model::tool_call& call,
                                                     const gate::call_end& end) {
    const bool denied = end.ruling && end.ruling->decision != decision::allow;
    ++calls_;
    denials_ += denied ? 1 : 0;
    errors_ += end.is_error() && !denied ? 1 : 0;

    if (!end.is_error() && end.ruling->risk != risk::read) {
        recent_.clear(); // After a change, any call is worth another try.
        return std::nullopt;
    }

    const auto result =
        end.is_error() ? std::nullopt : std::optional(std::hash<std::string>()(end.content));
    auto known = std::ranges::find_if(recent_, [&](const past_call& past) {
        return past.tool == call.name && past.input == call.input;
    });
    if (known == recent_.end()) {
        if (recent_.size() == calls_remembered)
            recent_.erase(recent_.begin());
        known = recent_.insert(recent_.end(), {call.name, call.input});
    }
    if (std::exchange(known->result, result) != result)
        known->times = 0;
    // Repeats within one reply count once: the model has not seen their results.
    if (std::exchange(known->last_step, steps_) == steps_ || ++known->times < times_to_warn)
        return std::nullopt;

    repeated_at_step_ = steps_;
    const std::string tool = support::shorten(call.name, 100);
    if (end.is_error() && known->times == failures_to_stop)
        stuck_on_ = tool;
    if (!end.is_error() && known->times > times_to_warn)
        return std::nullopt; // It may be waiting for something to change.
    return fmt::format("You have repeated the same {} of {} {} times. Do not repeat it: change the "
                       "input, try another tool, or end with what you know.",
                       end.is_error() ? "failing call" : "call", tool, known->times);
}

bool turn_counters::use_continuation() {
    if (continuations_ >= limits_.max_continuations)
        return false;
    ++continuations_;
    return true;
}

std::optional<std::string> turn_counters::exceeded_limit() const {
    if (!stuck_on_.empty())
        return fmt::format("the model repeated the same failing call of {} {} times", stuck_on_,
                           failures_to_stop);
    if (steps_ >= limits_.max_steps)
        return fmt::format("limits.max_steps ({}) is used up", limits_.max_steps);
    if (limits_.max_tokens && spent_.tokens() >= *limits_.max_tokens)
        return fmt::format("limits.max_tokens ({}) is used up: {} tokens so far",
                           *limits_.max_tokens, spent_.tokens());
    if (!limits_.max_cost_usd)
        return std::nullopt;
    const std::optional<double> cost = spent_.cost_usd();
    if (!cost)
        return fmt::format(
            "limits.max_cost_usd is set, but the cost of a reply from {} is unknown; "
            "give the model a `price` in the manifest, or have a LiteLLM proxy send "
            "it with include_cost_in_streaming_usage",
            spent_.unpriced_model());
    if (*cost > 0 && *cost >= *limits_.max_cost_usd)
        return fmt::format("limits.max_cost_usd ({:g}) is used up: ${:.4g} so far",
                           *limits_.max_cost_usd, *cost);
    return std::nullopt;
}

json::object turn_counters::totals() const {
    json::object all = spent_.totals();
    all["steps"] = steps_;
    all["calls"] = calls_;
    all["denials"] = denials_;
    all["errors"] = errors_;
    return all;
}

} // namespace belay::agent
