// Sorts a command's arguments into options, verbs and operands.
#pragma once

#include "analyze/invocation.hpp"

namespace belay::shell_guard {

struct used_option {
    const option* listed = nullptr;
    std::vector<argument> values{};

    /// It was spelt out, and cannot be another option's value, so it may lower the risk.
    bool is_certain = false;
};

struct scanned {
    std::vector<const rule*> path{}; ///< The program, then each verb.
    std::vector<used_option> options{};
    std::vector<std::size_t> operands{}; ///< Positions among the arguments.
    std::vector<role> roles{};
    finding unrecognized{};
    bool may_be_negated = false; ///< An option could be undone by one that is not understood.
    bool asks_for_help = false;

    bool any(bool rule::* flag) const {
        return std::ranges::any_of(path, [&](const rule* each) { return each->*flag; });
    }
};

scanned scan(const rule& program, std::span<const argument> arguments);

/// The effect for an operand's position; null if there are none.
inline const effect* effect_at(const std::vector<effect>& operands, std::size_t position) {
    return operands.empty() ? nullptr : &operands[std::min(position, operands.size() - 1)];
}

} // namespace belay::shell_guard
