// The `git` that comes first on PATH where only a part of the checkout can be written.
#pragma once

#include <string_view>

namespace belay::sandbox {

/// A bash script that refuses the commands that could update files in the read-only part, and
/// passes the others on. Git would skip those files, move HEAD and exit with 0, and the next
/// `git commit -a` would then undo the changes that it skipped.
std::string_view git_wrapper_script();

} // namespace belay::sandbox
