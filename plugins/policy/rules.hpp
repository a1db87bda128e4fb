// The manifest's rules, and what they decide on a call.
#pragma once

#include "condition_pool.hpp"

#include <belay/typed.hpp>

namespace belay::policy {

struct rule_config {
    std::string tool;
    std::optional<std::string> when;
    std::optional<std::uint32_t> max_calls;
    std::optional<belay::decision> decision;
    std::optional<std::string> reason;
};
BELAY_DESCRIBE(rule_config,
               (tool, .description = "A tool's name, in which *, ? and {a,b} are wildcards.",
                .required = true, .min_size = 1, .format = "tool-pattern"),
               (when, .description = "A jq expression over the PreToolUse payload.", .min_size = 1),
               (max_calls,
                .description = "The decision applies once this many matching calls have run.",
                .maximum = 1e9),
               (decision), (reason, .min_size = 1))

class rule_set {
public:
    /// Throws if a rule has a mistake, and names the rule.
    explicit rule_set(const std::vector<rule_config>& rules);

    /// The strictest decision of the rules that match. Throws if a condition fails.
    verdict judge(const pre_tool_use& event) const;

private:
    struct rule {
        std::string label;                    ///< "rules[2]"
        std::vector<std::string> patterns;    ///< `tool`, with its braces expanded.
        std::optional<std::size_t> condition; ///< The index of its `when` in the pool.
        std::optional<std::uint32_t> max_calls;
        std::string counter; ///< The key in the session's state for `max_calls`.
        belay::decision decision = decision::deny;
        std::string reason;
    };

    static rule read_rule(const rule_config& config, std::string label);
    void compile(std::vector<std::string> expressions);
    bool matches(const rule& candidate, const pre_tool_use& event,
                 std::optional<condition_pool::lease>& program) const;

    std::vector<rule> rules_;
    std::unique_ptr<condition_pool> conditions_; // Null if no rule has a `when`.
};

} // namespace belay::policy
