// The difference between two texts, for people and for `patch`.
#pragma once

#include <string>
#include <string_view>

namespace belay::files {

/// The hunks of a unified diff, with three lines of context. Empty if the texts are equal.
/// Past 2000 changed lines it is still right, but no longer the shortest.
std::string diff_hunks(std::string_view before, std::string_view after);

} // namespace belay::files
