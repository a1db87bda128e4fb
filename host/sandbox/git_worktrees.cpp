#include "sandbox/git_worktrees.hpp"

#include "support/fs/git_checkout.hpp"
#include "support/fs/regular_file.hpp"
#include "support/text/text.hpp"

#include <climits>

namespace belay::sandbox {

void keep_hidden_worktrees(const std::filesystem::path& repository, mount_layout& mounts) {
    namespace fs = std::filesystem;
    const auto checkout = support::find_git_checkout(repository);
    if (!checkout)
        return;
    std::error_code error;
    for (fs::directory_iterator entry(checkout->common_folder / "worktrees", error), end;
         entry != end; entry.increment(error)) {
        const auto pointer = support::read_regular_file(entry->path() / "gitdir", PATH_MAX);
        std::error_code absent;
        const fs::path file =
            pointer ? fs::canonical(entry->path() / support::trim(*pointer), absent) : "";
        if (file.filename() != ".git" || !fs::is_regular_file(file, absent) ||
            mounts.is_shown(file))
            continue;
        if (mounts.view_of(file) == view::locked) // Git would not find a file there either.
            mounts.protect(*entry);
        else
            mounts.replace(file, "");
    }
}

} // namespace belay::sandbox
