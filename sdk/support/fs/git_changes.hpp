// Finds and hides changes to tracked files, without running git.
#pragma once

#include "support/fs/git_checkout.hpp"

#include <functional>
#include <string>

namespace belay::support {

/// Gets a path from the checkout's root.
using tracked_path_test = std::function<bool(std::string_view)>;

/// The first of the chosen paths whose file differs from the index; empty if there is none.
std::string find_changed_file(const git_checkout& checkout, const tracked_path_test& is_chosen);

/// The bytes for a copy of the index, with the chosen paths marked "assume unchanged" so that git
/// does not look at those files. Empty if none is chosen.
std::string index_assuming_unchanged(const git_checkout& checkout,
                                     const tracked_path_test& is_chosen);

} // namespace belay::support
