#include "sandbox/tripwire.hpp"

#include "support/fs/file.hpp"

#include <fcntl.h>

#include <cstdio>

namespace belay::sandbox {
namespace {

namespace fs = std::filesystem;

/// The command may have taken our rights on the folder away.
void regain(const fs::path& folder) {
    std::error_code not_ours;
    fs::permissions(folder, fs::perms::owner_all, fs::perm_options::add, not_ours);
}

/// What now stands at `path`, or leads elsewhere on the way to it. Empty if there is nothing.
fs::path intruder(const fs::path& path) {
    fs::path position;
    for (const fs::path& part : path) {
        position /= part;
        std::error_code error;
        fs::file_status status = fs::symlink_status(position, error);
        if (error == std::errc::permission_denied) {
            regain(position.parent_path());
            status = fs::symlink_status(position, error);
        }
        if (!fs::exists(status))
            return {};
        if (!fs::is_directory(status))
            break;
    }
    return position;
}

result<fs::path> set_aside(const fs::path& path) {
    regain(path.parent_path());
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

} // namespace

std::string tripwire::restore() const {
    const fs::path found = intruder(path);
    std::error_code error;
    if (link.empty() ? found.empty() : found == path && fs::read_symlink(path, error) == link)
        return {};

    std::string report = fmt::format("belay: {} is protected", path.native());
    if (!found.empty()) {
        const auto aside = set_aside(found);
        report += aside ? "; what the command put there is now " + aside->native()
                        : "; what the command put there cannot be moved: " + aside.error().message;
    }
    if (!link.empty()) {
        regain(path.parent_path());
        fs::create_symlink(link, path, error);
        report +=
            error ? "; the link cannot be put back: " + error.message() : "; the link is back";
    }
    return report + '\n';
}

} // namespace belay::sandbox
