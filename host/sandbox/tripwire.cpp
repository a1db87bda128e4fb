#include "sandbox/tripwire.hpp"

#include "sandbox/git_config.hpp"
#include "support/fs/file.hpp"
#include "support/fs/regular_file.hpp"
#include "support/fs/write_file.hpp"

#include <cstdio>

namespace belay::sandbox {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_config_bytes = std::size_t{1} << 20;

/// The command may have removed our permissions on the folder.
void restore_access(const fs::path& folder) {
    std::error_code not_ours;
    fs::permissions(folder, fs::perms::owner_all, fs::perm_options::add, not_ours);
}

/// What now exists at `path`, or a link or file on the way to it. Empty if there is nothing.
fs::path find_new_entry(const fs::path& path) {
    fs::path position;
    for (const fs::path& part : path) {
        position /= part;
        std::error_code error;
        fs::file_status status = fs::symlink_status(position, error);
        if (error == std::errc::permission_denied) {
            restore_access(position.parent_path());
            status = fs::symlink_status(position, error);
        }
        if (!fs::exists(status))
            return {};
        if (!fs::is_directory(status))
            break;
    }
    return position;
}

/// Whether it is a config or a hooks folder as `git init` leaves them, which run nothing.
bool is_harmless_part_of_git(const fs::path& path) {
    std::error_code error;
    if (path.parent_path().filename() != ".git" || fs::is_symlink(path, error))
        return false;
    if (path.filename() == "config") { // A hard link would let it be changed later.
        const auto text = support::read_regular_file(path, max_config_bytes);
        return text && fs::hard_link_count(path, error) == 1 && plain_git_settings(*text).is_whole;
    }
    fs::directory_iterator entry(path, error);
    while (!error && entry != fs::directory_iterator() && entry->path().extension() == ".sample")
        entry.increment(error);
    return path.filename() == "hooks" && !error && entry == fs::directory_iterator();
}

result<fs::path> set_aside(const fs::path& path) {
    restore_access(path.parent_path());
    for (int number = 1;; ++number) {
        const fs::path aside = fmt::format("{}.refused-{}", path.native(), number);
        std::error_code error;
        if (fs::exists(fs::symlink_status(aside, error)))
            continue;
        if (std::rename(path.c_str(), aside.c_str()) != 0)
            return failure{support::last_error()};
        return aside;
    }
}

/// Without a config, a new repository would also lose its format, its remotes and its author.
bool keep_plain_settings(const fs::path& path, const fs::path& refused) {
    std::error_code gone;
    if (path.filename() != "config" || path.parent_path().filename() != ".git" ||
        fs::is_symlink(refused, gone))
        return false;
    const auto text = support::read_regular_file(refused, max_config_bytes);
    return text && support::write_file(path, plain_git_settings(*text).text, O_EXCL, 0644);
}

} // namespace

std::string tripwire::restore() const {
    const fs::path found = find_new_entry(path);
    std::error_code error;
    if (link.empty() ? found.empty() : found == path && fs::read_symlink(path, error) == link)
        return {};
    if (link.empty() && found == path && is_harmless_part_of_git(path))
        return {};

    std::string report = fmt::format("belay: {} is protected", path.native());
    if (!found.empty()) {
        const auto aside = set_aside(found);
        report += aside ? "; what the command put there is now " + aside->native()
                        : "; what the command put there cannot be moved: " + aside.error().message;
        if (aside && link.empty() && found == path && keep_plain_settings(path, *aside))
            report += "; its basic settings, such as remotes, are kept";
    }
    if (!link.empty()) {
        restore_access(path.parent_path());
        fs::create_symlink(link, path, error);
        report +=
            error ? "; the link cannot be put back: " + error.message() : "; the link is back";
    }
    return report + '\n';
}

} // namespace belay::sandbox
