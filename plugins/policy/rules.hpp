// The manifest's rules, and what they decide on a call.
#pragma once

#include "condition_pool.hpp"

#include <belay/answer.hpp>
#include <belay/call.hpp>

namespace belay::policy {

class rule_set {
public:
    /// Takes the config's `rules`. Throws, naming each rule that has a mistake.
    explicit rule_set(const json::array& rules);

    /// The strictest decision of the rules that match. Throws if a condition fails.
    verdict judge(const pre_tool_use& event) const;

private:
    struct rule {
        std::string label;                    ///< "rules[2]"
        std::vector<std::string> patterns;    ///< `tool`, with its braces expanded.
        std::optional<std::size_t> condition; ///< The index of its `when` in the pool.
        std::optional<std::int64_t> max_calls;
        std::string counter; ///< The key in the session's state for `max_calls`.
        belay::decision decision = decision::deny;
        std::string reason;
    };

    static rule read_rule(const json::object& fields, std::string label);
    void compile(std::vector<std::string> expressions);
    bool matches(const rule& candidate, const pre_tool_use& event,
                 std::optional<condition_pool::loan>& program) const;

    std::vector<rule> rules_;
    std::unique_ptr<condition_pool> conditions_; // Null if no rule has a `when`.
};

} // namespace belay::policy
