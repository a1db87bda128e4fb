// Finds matchers that are valid, but keep a script from ever running.
#pragma once

#include "matcher.hpp"

namespace belay::command_hooks {

/// A line for each mistake in `compiled`, which was made from `source`.
std::vector<std::string> matcher_mistakes(std::string_view event, std::string_view source,
                                          const matcher& compiled);

/// The same for the tool that a handler's `if` names, under its group's matcher.
std::vector<std::string> condition_mistakes(std::string_view rule, const matcher& group);

} // namespace belay::command_hooks
