// Finds matchers that are valid, but keep a script from ever running.
#pragma once

#include "matcher.hpp"

namespace belay::command_hooks {

/// A line for each mistake in `compiled`, which was made from `source`.
std::vector<std::string> matcher_mistakes(std::string_view event, std::string_view source,
                                          const matcher& compiled);

} // namespace belay::command_hooks
