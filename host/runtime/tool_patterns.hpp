// Strings in a plugin's config that its schema marks with "format": "tool-pattern".
#pragma once

#include "support/result.hpp"

#include <map>
#include <span>

namespace belay::runtime {

/// Fails if the glob, or an alternative in its braces, matches no tool that hooks can be asked
/// about. `foreign` is the manifest's `foreign_tools`.
result<void> check_tool_pattern(std::string_view pattern, std::span<const std::string> own,
                                const std::map<std::string, std::string>& foreign);

} // namespace belay::runtime
