// The operator's `allow`, `ask` and `deny` patterns.
#pragma once

#include "analyze/invocation.hpp"

namespace belay::shell_guard {

enum class match { no, maybe, yes };

class pattern {
public:
    /// Fails unless the text is one simple command.
    static result<pattern> parse(std::string_view text);

    const std::string& text() const { return text_; }

    bool spells_out(std::string_view word) const;

    /// For `allow`: a match word for word, ignoring harmless options before a verb.
    /// `words` begin with the program, and `roles` are those of the rest.
    bool permits(std::span<const argument> words, std::span<const role> roles) const;

    /// For `ask` and `deny`: matches the program in any folder, the pattern's operands
    /// first among the command's, and its options anywhere.
    match matches_loosely(std::span<const argument> words, std::span<const role> roles) const;

private:
    std::string text_;
    std::vector<std::string> words_;
};

} // namespace belay::shell_guard
