// Values that go on past their first word or line.
#pragma once

#include "support/secrets/assignment.hpp"

namespace belay::support::credentials {

/// Extends an unquoted password of several words to the end of its line. False if the words that
/// follow look like a command or a sentence.
bool extend_over_words(std::string_view text, assignment& found);

/// If the value opens a YAML block scalar, adds a span for each line of it, and gives its end.
std::optional<std::size_t> find_in_block(std::string_view text, const assignment& found,
                                         std::string_view kind, secret_spans& spans);

/// Adds a span for each cookie of a header whose value could be a session's, and gives its end.
std::size_t find_in_cookies(std::string_view text, std::size_t position, secret_spans& spans);

} // namespace belay::support::credentials
