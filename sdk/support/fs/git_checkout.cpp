#include "support/fs/git_checkout.hpp"

#include "support/fs/paths.hpp"
#include "support/fs/regular_file.hpp"
#include "support/text/text.hpp"

#include <climits>

namespace belay::support {
namespace {

namespace fs = std::filesystem;

/// The folder that a one-line file names after `label`, or else `otherwise`.
fs::path follow(const fs::path& file, std::string_view label, const fs::path& otherwise) {
    const auto text = read_regular_file(file, PATH_MAX);
    if (!text || !text->starts_with(label))
        return otherwise;
    return file.parent_path() / trim(std::string_view(*text).substr(label.size()));
}

bool is_submodule_folder(const fs::path& git_folder, fs::path root) {
    while (root.has_relative_path()) {
        root = root.parent_path();
        if (is_within(git_folder, root / ".git/modules"))
            return true;
    }
    return false;
}

} // namespace

std::optional<git_checkout> find_git_checkout(const fs::path& folder) {
    for (fs::path root = folder;; root = root.parent_path()) {
        if (std::error_code ignored; fs::exists(root / ".git", ignored)) {
            const fs::path own = follow(root / ".git", "gitdir:", root / ".git");
            return git_checkout{root, own, follow(own / "commondir", "", own)};
        }
        if (!root.has_relative_path())
            return std::nullopt;
    }
}

std::optional<fs::path> outside_git_folder(const fs::path& workspace) {
    const auto checkout = find_git_checkout(workspace);
    if (!checkout)
        return std::nullopt;
    std::error_code absent;
    const fs::path dot_git = checkout->root / ".git";
    const fs::path own = fs::canonical(checkout->own_folder, absent);
    fs::path common = fs::canonical(checkout->common_folder, absent);
    const bool is_worktree = own.parent_path() == common / "worktrees" &&
                             fs::canonical(follow(own / "gitdir", "", {}), absent) == dot_git;
    const bool is_trusted =
        is_worktree ||
        (own == common && (own == dot_git || is_submodule_folder(own, checkout->root)));
    if (!is_trusted || is_within(common, workspace) || !fs::exists(own / "HEAD", absent))
        return std::nullopt;
    return common;
}

} // namespace belay::support
