#include "sandbox/boundaries.hpp"

#include "sandbox/git_controls.hpp"
#include "support/fs/paths.hpp"
#include "support/fs/variable.hpp"
#include "support/secrets/private_files.hpp"

#include <strings.h>
#include <sys/stat.h>

#include <algorithm>
#include <ranges>
#include <span>

namespace belay::sandbox {
namespace {

namespace fs = std::filesystem;

void add_resolved(std::vector<fs::path>& list, fs::path path) {
    // /dev/null is how people switch such a file off.
    if (path.native() != "/dev/null" &&
        std::ranges::find(list, path.native(), &fs::path::native) == list.end())
        list.push_back(std::move(path));
}

void add(std::vector<fs::path>& list, const fs::path& path) {
    if (!path.is_absolute())
        return;
    if (auto resolved = support::resolve_path(path))
        add_resolved(list, std::move(*resolved));
}

/// Most of the names do not exist. One lstat detects that, which is faster than resolving the path.
void add_below(std::vector<fs::path>& list, const fs::path& folder,
               std::span<const char* const> names) {
    const auto base = support::resolve_path(folder);
    if (!folder.is_absolute() || !base)
        return;
    const std::string prefix = *base / "";
    for (const std::string_view name : names) {
        const std::string first = prefix + std::string(name.substr(0, name.find('/')));
        if (struct stat found{}; ::lstat(first.c_str(), &found) != 0 && errno == ENOENT)
            add_resolved(list, prefix + std::string(name));
        else
            add(list, prefix + std::string(name));
    }
}

} // namespace

boundaries default_boundaries(const fs::path& workspace, const fs::path& state_folder) {
    boundaries limits{workspace, {}, {state_folder}};
    for (const char* name : {".git/config", ".git/hooks", ".git/commondir"})
        add(limits.protected_paths, workspace / name);
    for (fs::path folder = workspace; folder.has_relative_path(); folder = folder.parent_path())
        for (const fs::path& control : git_controls(folder))
            add(limits.protected_paths, control);

    const fs::path home = support::home_folder();
    add(limits.protected_paths, home / ".gitconfig");
    add_below(limits.private_paths, home, support::home_credentials());
    for (const fs::path& config :
         {home / ".config", fs::path(support::variable("XDG_CONFIG_HOME"))}) {
        add(limits.protected_paths, config / "git");
        add_below(limits.private_paths, config, support::config_credentials());
    }
    for (const char* path : support::machine_credentials())
        add(limits.private_paths, path);
    for (const char* name : support::credential_path_variables())
        for (const auto path : std::views::split(support::variable(name), ':'))
            add(limits.private_paths, std::string_view(path.begin(), path.end()));
    return limits;
}

bool is_within_any(const fs::path& path, const std::vector<fs::path>& folders) {
    return std::ranges::any_of(
        folders, [&](const fs::path& folder) { return support::is_within(path, folder); });
}

bool is_private(const boundaries& limits, const fs::path& path) {
    std::error_code absent;
    return is_within_any(path, limits.private_paths) ||
           support::private_files(limits.workspace, limits.hidden)
               .covers(path.native(), fs::is_directory(path, absent));
}

bool is_protected(const boundaries& limits, const fs::path& path) {
    // Some file systems ignore case.
    const auto is_git = [](const fs::path& part) {
        return ::strcasecmp(part.c_str(), ".git") == 0;
    };
    return is_within_any(path, limits.protected_paths) ||
           is_within_any(path, limits.private_paths) ||
           std::ranges::any_of(path.lexically_relative(limits.workspace), is_git);
}

} // namespace belay::sandbox
