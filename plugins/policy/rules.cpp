#include "rules.hpp"

#include "support/fs/glob.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace belay::policy {

rule_set::rule_set(const std::vector<rule_config>& rules) {
    std::vector<std::string> expressions;
    for (const rule_config& config : rules) {
        rule added = read_rule(config, fmt::format("rules[{}]", rules_.size()));
        if (config.when) {
            added.condition = expressions.size();
            expressions.emplace_back(*config.when);
        }
        rules_.push_back(std::move(added));
    }
    if (!expressions.empty())
        compile(std::move(expressions));
}

rule_set::rule rule_set::read_rule(const rule_config& config, std::string label) {
    const auto mistake = [&](std::string_view problem) {
        return std::invalid_argument(fmt::format("{}: {}", label, problem));
    };
    auto patterns = support::expand_braces(config.tool);
    if (!patterns)
        throw mistake(patterns.error().message);
    if (!config.decision && !config.max_calls)
        throw mistake(R"(it needs a "decision" or "max_calls")");
    if (config.decision == decision::allow && config.max_calls)
        throw mistake(R"("decision" applies to the calls after "max_calls", so it cannot be )"
                      R"("allow"; write one rule that allows and one that limits)");

    // Not the rule's index, so that a count survives an edit of the other rules.
    std::string counter = config.tool;
    if (config.when)
        counter += fmt::format(" when {}", *config.when);
    const std::string default_reason =
        config.max_calls ? fmt::format("a session may make {} to {}",
                                       support::count_of(*config.max_calls, "call"), counter)
                         : fmt::format("the call matches {}", counter);
    std::string reason = fmt::format("{} ({})", config.reason.value_or(default_reason), label);
    return {.label = std::move(label),
            .patterns = std::move(*patterns),
            .max_calls = config.max_calls,
            .counter = std::move(counter),
            .decision = config.decision.value_or(decision::deny),
            .reason = std::move(reason)};
}

void rule_set::compile(std::vector<std::string> expressions) {
    if (auto all = jq_conditions::compile(expressions)) {
        conditions_ = std::make_unique<condition_pool>(std::move(expressions), std::move(*all));
        return;
    }
    std::vector<std::string> mistakes;
    for (const rule& each : rules_) {
        if (!each.condition)
            continue;
        if (const auto alone = jq_conditions::compile({&expressions[*each.condition], 1}); !alone)
            mistakes.push_back(
                fmt::format("{}.when does not compile: {}", each.label, alone.error().message));
    }
    throw std::invalid_argument(mistakes.empty() ? "the rules are too large for jq"
                                                 : fmt::to_string(fmt::join(mistakes, "; ")));
}

bool rule_set::matches(const rule& candidate, const pre_tool_use& event,
                       std::optional<condition_pool::lease>& program) const {
    const auto names_tool = [&](const std::string& pattern) {
        return support::glob_matches(pattern, event.tool());
    };
    if (std::ranges::none_of(candidate.patterns, names_tool))
        return false;
    if (!candidate.condition)
        return true;

    if (!program)
        program.emplace(*conditions_)->set_input(event.payload());
    const result<truth> found = (*program)->evaluate(*candidate.condition, event.stop_token());
    if (!found) {
        const std::string why = fmt::format("{}.when: {}", candidate.label, found.error().message);
        if (event.stop_token().stop_requested()) // The host will only say that the hook timed out.
            event.host().log(log_level::warning, why);
        throw std::runtime_error(why);
    }
    // A condition can have several outputs, such as one for each path. `allow` needs all of them to
    // be true, and the other decisions need only one.
    return candidate.decision == decision::allow ? *found == truth::all : *found != truth::none;
}

verdict rule_set::judge(const pre_tool_use& event) const {
    verdict answer;
    std::optional<condition_pool::lease> program; // Taken for the first condition.
    for (const rule& each : rules_) {
        if (!matches(each, event, program))
            continue;
        if (each.max_calls) {
            const auto calls = field_or<std::int64_t>(event.state(), each.counter);
            answer.state_if_run[each.counter] = calls + 1;
            if (calls < *each.max_calls)
                continue;
        }
        if (answer.decision < each.decision) {
            answer.decision = each.decision;
            answer.reason = each.reason;
        }
    }
    return answer;
}

} // namespace belay::policy
