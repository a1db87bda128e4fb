#include "sandbox/git_excludes.hpp"

#include "support/fs/git_checkout.hpp"
#include "support/fs/glob.hpp"
#include "support/fs/paths.hpp"
#include "support/fs/regular_file.hpp"
#include "support/fs/write_file.hpp"

namespace belay::sandbox {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_ignore_file_bytes = std::size_t{4} << 20;

bool is_in_gitignore(const fs::path& file, const fs::path& root) {
    for (fs::path folder = file; folder != root && folder.has_relative_path();) {
        folder = folder.parent_path();
        const auto text = support::read_regular_file(folder / ".gitignore", max_ignore_file_bytes);
        if (text &&
            support::path_rules(*text).covers(file.lexically_relative(folder).native(), false))
            return true;
    }
    return false;
}

std::string exclude_line_for(const fs::path& relative) {
    std::string line = "/";
    for (const char letter : relative.native()) {
        if (std::string_view("*?[\\ ").find(letter) != std::string_view::npos)
            line += '\\';
        line += letter == '\n' ? '?' : letter;
    }
    return line + '\n';
}

void append_excludes(const fs::path& git_folder, const std::string& lines, mount_layout& mounts) {
    const auto file = support::resolve_path(git_folder / "info/exclude");
    if (!file || !support::is_within(*file, git_folder) || !mounts.is_shown(*file))
        return;
    // A mount needs a file to cover, and the one that bubblewrap would leave is read-only.
    if (std::error_code error;
        mounts.view_of(*file) == view::writable && !fs::exists(*file, error)) {
        fs::create_directory(file->parent_path(), error);
        if (!support::write_file(*file, "", O_EXCL, 0644))
            return;
    }
    if (const auto text = support::read_regular_file(*file, max_ignore_file_bytes))
        mounts.replace(*file, *text + '\n' + lines);
}

} // namespace

void exclude_from_git(const std::vector<fs::path>& files, mount_layout& mounts) {
    std::map<fs::path, std::string> lines; // By git folder, which worktrees share.
    for (const fs::path& file : files) {
        const auto checkout = support::find_git_checkout(file.parent_path());
        // Most are ignored already, and then info/exclude can stay writable.
        if (std::error_code absent; checkout && fs::exists(checkout->own_folder / "HEAD", absent) &&
                                    !is_in_gitignore(file, checkout->root))
            lines[fs::canonical(checkout->common_folder, absent)] +=
                exclude_line_for(file.lexically_relative(checkout->root));
    }
    for (const auto& [git_folder, its_lines] : lines)
        if (!git_folder.empty())
            append_excludes(git_folder, its_lines, mounts);
}

} // namespace belay::sandbox
