// Ratings that follow from a script's syntax, whatever its programs do.
#pragma once

#include "analyze/argument.hpp"
#include "analyze/finding.hpp"

namespace belay::shell_guard {

/// `target` is one of the words that the redirection's own expands to.
finding rate_redirection(const command& owner, const redirection& stream, const argument& target);

finding rate_function(const script& whole, const function& defined);

/// The text that `echo`, `printf` or `cat <<END` pipes into the command, if that alone feeds it.
std::optional<word> piped_text(const script& whole, const command& fed);

/// Whether the word is `NAME=value` after `export` or the like, which bash does not split.
bool is_declaration(std::string_view program, const word& operand);

} // namespace belay::shell_guard
