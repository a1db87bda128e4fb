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

/// A path that a command uses: `input`, `revision` or `folder`.
struct named_path {
    std::string text; ///< Empty if it is not written out.
    meaning as = meaning::input;
    std::string pattern{}; ///< Otherwise the word, with its wildcards and holes.
    std::string source{};  ///< And the word as it was typed.

    static named_path of(const argument& word, meaning as = meaning::input) {
        return word.is_literal() ? named_path{word.text, as}
                                 : named_path{"", as, word.text, std::string(word.source)};
    }
};

/// What a command reads below the folders that it is given.
struct folder_search {
    search_depth depth = search_depth::none;
    std::vector<std::pair<search_filter, std::string>> filters{};
};

/// Which of a command's first words say what it does.
enum class prefix_form {
    none,   ///< No prefix does: its options or inline code decide.
    verbs,  ///< The program and its verbs.
    script, ///< An interpreter and the file or module that it runs.
};

/// A command's standard input.
struct standard_input {
    const argument* text = nullptr; ///< If it is known.
    bool may_hold_data = false;
};

struct invocation {
    finding rating{};
    std::vector<embedded> inner{};
    std::vector<role> roles{}; ///< One for each argument.
    printing prints = printing::anything;
    bool runs_elsewhere = false;
    bool needs_network = false;
    std::vector<named_path> paths{};
    folder_search search{};
    prefix_form prefix = prefix_form::none;
    std::size_t verb_count = 0; ///< Of the verbs that directly follow the program.
};

/// `arguments` come after the program's name.
invocation read_invocation(const rule& program, std::span<const argument> arguments,
                           const standard_input& input);

} // namespace belay::shell_guard
