#include "sandbox/folder_scan.hpp"

#include "support/secrets/private_files.hpp"

#include <dirent.h>

#include <deque>
#include <memory>

namespace belay::sandbox {
namespace {

constexpr std::size_t max_folders = 200'000;

struct pending_folder {
    std::string path;
    bool holds_packages = false;
};

/// Calls `visit(name, is_folder, is_link)`. Unlike std::filesystem, it makes no path for an entry.
template <class Visit>
void for_each_entry(const std::string& folder, const Visit& visit) {
    const std::unique_ptr<DIR, int (*)(DIR*)> entries(::opendir(folder.c_str()), ::closedir);
    while (const dirent* entry = entries ? ::readdir(entries.get()) : nullptr) {
        const std::string_view name = entry->d_name;
        if (name == "." || name == "..")
            continue;
        if (entry->d_type != DT_UNKNOWN) {
            visit(name, entry->d_type == DT_DIR, entry->d_type == DT_LNK);
            continue;
        }
        std::error_code gone;
        const auto status = symlink_status(std::filesystem::path(folder) / name, gone);
        visit(name, is_directory(status), is_symlink(status));
    }
}

/// A mount cannot cover a link, only the file that it leads to.
void add_link_target(const std::string& path, std::vector<std::filesystem::path>& files) {
    std::error_code gone;
    if (std::filesystem::path file = std::filesystem::canonical(path, gone);
        is_regular_file(file, gone))
        files.push_back(std::move(file));
}

} // namespace

result<void> scan_folder(const std::filesystem::path& root, const boundaries& limits,
                         bool with_packages, folder_contents& found) {
    const support::private_files private_files(limits.workspace, limits.hidden);
    std::deque<pending_folder> pending{{root.native()}};
    std::string path;
    for (std::size_t scanned = 0; !pending.empty(); pending.pop_front()) {
        scanned += pending.front().holds_packages ? 0 : 1;
        if (scanned > max_folders)
            return fail("{} has over {} folders, too many to search for credential files; choose "
                        "a smaller workspace",
                        root.native(), max_folders);
        const pending_folder& folder = pending.front();
        for_each_entry(folder.path, [&](std::string_view name, bool is_folder, bool is_link) {
            path.assign(folder.path).append(folder.path.ends_with('/') ? "" : "/").append(name);
            const bool in_packages =
                folder.holds_packages || name == "node_modules" || name == "site-packages";
            const bool hides_credentials = !in_packages || with_packages;
            const bool is_searched =
                path != "/proc" && path != "/sys" && (hides_credentials || !limits.hidden.empty());
            if (name == ".git")
                found.repositories.emplace_back(folder.path);
            else if (!is_link && private_files.is_hidden(path, is_folder))
                found.hidden.emplace_back(path);
            else if (hides_credentials && private_files.is_credential(path, is_folder))
                add_link_target(path, found.credentials);
            else if (name == ".npmrc" && !is_folder && !in_packages)
                found.npm_configs.emplace_back(path);
            else if (is_folder && is_searched)
                pending.push_back({path, in_packages});
        });
    }
    return {};
}

} // namespace belay::sandbox
