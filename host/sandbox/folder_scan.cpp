#include "sandbox/folder_scan.hpp"

#include "support/secrets/private_files.hpp"

#include <dirent.h>

#include <deque>
#include <memory>

namespace belay::sandbox {
namespace {

constexpr std::size_t max_folders = 50'000;
constexpr std::size_t max_repositories = 64;

struct pending_folder {
    std::string path;

    /// Published packages hold no credentials of the user's, and a file that is hidden there would
    /// keep a package manager from replacing them.
    bool holds_packages = false;
};

/// Calls `visit(name, is_folder, is_link)`. It runs before each command, and std::filesystem takes
/// several times as long.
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

} // namespace

void scan_folder(const std::filesystem::path& root, const boundaries& limits,
                 folder_contents& found) {
    const support::private_files private_files(limits.workspace, limits.hidden);
    std::deque<pending_folder> pending{{root.native()}};
    std::string path;
    for (std::size_t queued = 1; !pending.empty(); pending.pop_front()) {
        const pending_folder& folder = pending.front();
        for_each_entry(folder.path, [&](std::string_view name, bool is_folder, bool is_link) {
            path.assign(folder.path).append(folder.path.ends_with('/') ? "" : "/").append(name);
            const bool in_packages =
                folder.holds_packages || name == "node_modules" || name == "site-packages";
            if (name == ".git") {
                if (found.repositories.size() < max_repositories)
                    found.repositories.emplace_back(folder.path);
            } else if (!is_link && private_files.is_hidden(path, is_folder)) {
                found.hidden.emplace_back(path);
            } else if (!is_link && !in_packages && private_files.is_credential(path, is_folder)) {
                found.credentials.emplace_back(path);
            } else if (is_folder && path != "/proc" && path != "/sys" &&
                       (!in_packages || !limits.hidden.empty()) && queued++ < max_folders) {
                pending.push_back({path, in_packages});
            }
        });
    }
}

} // namespace belay::sandbox
