// Reads one command's options, verbs and operands by its program's rule.
#pragma once

#include "analyze/argument.hpp"
#include "analyze/finding.hpp"
#include "analyze/programs.hpp"

#include <span>

namespace belay::shell_guard {

enum class role {
    operand,     ///< Or a verb.
    global,      ///< A harmless option before a verb, or its value.
    option,      ///< Any other option, or its value.
    maybe_value, ///< It follows an option that is not listed.
};

/// Arguments that mean more than data to the shell: code, a command, a variable or a folder.
struct embedded {
    meaning as = meaning::data;
    std::vector<argument> arguments{};
    bool is_input = false; ///< It is standard input, and no argument.
};

struct invocation {
    finding rating{};
    std::vector<embedded> inner{};
    std::vector<role> roles{}; ///< One for each argument.
    printing prints = printing::anything;
    bool runs_elsewhere = false;
};

/// `arguments` come after the program's name. `input` is standard input, if its text is known.
invocation read_invocation(const rule& program, std::span<const argument> arguments,
                           const argument* input);

} // namespace belay::shell_guard
