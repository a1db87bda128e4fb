#include "sandbox/plan.hpp"

#include "sandbox/folder_scan.hpp"
#include "sandbox/git_attributes.hpp"
#include "sandbox/git_controls.hpp"
#include "sandbox/git_excludes.hpp"
#include "sandbox/git_reading.hpp"
#include "sandbox/git_worktrees.hpp"
#include "sandbox/git_wrapper.hpp"
#include "sandbox/mount_layout.hpp"
#include "sandbox/system_paths.hpp"
#include "support/fs/cache_folder.hpp"
#include "support/fs/git_checkout.hpp"
#include "support/fs/git_index.hpp"
#include "support/fs/paths.hpp"
#include "support/secrets/npm_config.hpp"
#include "support/secrets/private_files.hpp"
#include "support/text/text.hpp"

#include <algorithm>

namespace belay::sandbox {
namespace {

namespace fs = std::filesystem;
using path_list = std::vector<fs::path>;

/// Each takes a mount, and bubblewrap's start-up time is quadratic in their number.
constexpr std::size_t max_private_files = 1000;

/// Leaves out those that do not exist.
result<path_list> resolve_all(const std::vector<std::string>& paths, const fs::path& base) {
    path_list all;
    for (const std::string& path : paths) {
        const auto resolved = support::resolve_path(support::absolute_path(path, base));
        if (!resolved)
            return resolved.error();
        if (std::error_code absent; fs::exists(*resolved, absent))
            all.push_back(*resolved);
    }
    return all;
}

/// The steps of a plan. Each adds to what the ones before it left.
class planner {
public:
    planner(const sandbox_options& wanted, const boundaries& limits, path_list writable,
            path_list exposed)
        : wanted_(wanted), limits_(limits), writable_(std::move(writable)),
          exposed_(std::move(exposed)),
          mounts_(wanted.workspace_only ? view::hidden : view::read_only) {}

    result<sandbox_plan> run(std::string_view search_path) && {
        if (const result<void> scanned = scan(); !scanned)
            return scanned.error();
        if (found_.credentials.size() + found_.hidden.size() > max_private_files)
            return fail("more than {} files would have to be hidden one by one; in "
                        "workspace_guard's `deny`, name their folders instead",
                        max_private_files);
        for (const fs::path& path : writable_)
            if (!is_within_any(path, limits_.protected_paths) &&
                !is_within_any(path, limits_.private_paths))
                mounts_.set(path, view::writable);
        if (wanted_.workspace_only)
            show_system(search_path);
        show_checkout();
        show_wanted();
        hide_private_paths();
        hide_denied_files();
        hide_credential_files();
        show_users_npm_settings();
        protect_files();
        show_wanted(); // Again, for those inside what has just been hidden.
        if (wanted_.workspace_only)
            replace_git_files(found_, limits_.workspace, wanted_.network, mounts_);
        if (!writable_.empty())
            lock_tracked_folders();
        for (const fs::path& repository : found_.nearest_repositories())
            keep_hidden_worktrees(repository, mounts_);
        return std::move(*this).finish(search_path);
    }

private:
    result<void> scan() {
        if (const auto checkout = support::find_git_checkout(limits_.workspace);
            checkout && checkout->root != limits_.workspace)
            found_.repositories.push_back(checkout->root);
        result<void> scanned = scan_folder(limits_.workspace, limits_, writable_.empty(), found_);
        const fs::path caches = support::workspace_caches(); // Large, and all downloaded.
        for (const fs::path& path : writable_)
            if (scanned && !support::is_within(path, limits_.workspace) &&
                path.parent_path() != caches)
                scanned = scan_folder(path, limits_, false, found_);
        return scanned;
    }

    void show_system(std::string_view search_path) {
        for (const fs::path& path : system_paths(search_path, limits_.workspace)) {
            std::error_code absent;
            if (const fs::path resolved = fs::canonical(path, absent);
                !absent && !is_within_any(resolved, limits_.private_paths))
                mounts_.show(path);
        }
    }

    void show_checkout() {
        const auto checkout = support::find_git_checkout(limits_.workspace);
        const auto git_folder = support::outside_git_folder(limits_.workspace);
        if (!checkout || !git_folder)
            return;
        mounts_.show(*git_folder);
        // A commit would delete the files that git cannot see, such as those under /tmp.
        mounts_.show(wanted_.workspace_only ? checkout->root / ".git" : checkout->root);
        if (wanted_.workspace_only)
            show_ignore_files_up_to(checkout->root);
    }

    /// Without them, git would list a subfolder's ignored files as untracked. Like git, this
    /// follows no link.
    void show_ignore_files_up_to(const fs::path& root) {
        for (fs::path folder = limits_.workspace; folder != root && folder.has_relative_path();) {
            folder = folder.parent_path();
            const fs::path file = folder / ".gitignore";
            if (std::error_code absent;
                fs::is_regular_file(fs::symlink_status(file, absent)) && !is_private(limits_, file))
                mounts_.show(file);
        }
    }

    void show_wanted() {
        mounts_.show(limits_.workspace);
        for (const std::string& path : wanted_.expose)
            mounts_.show(support::absolute_path(path, limits_.workspace));
    }

    void hide_private_paths() {
        // Exposing ~/.kube shows all of it; exposing ~ does not.
        path_list opened = exposed_;
        std::erase_if(opened, [&](const fs::path& path) {
            return !is_within_any(path, limits_.private_paths);
        });
        for (const fs::path& path : limits_.private_paths) {
            if (is_within_any(path, opened))
                mounts_.protect(path);
            else
                mounts_.hide(path);
        }
    }

    void hide_denied_files() {
        // Prefer `locked`: git reports the files of an empty folder as deleted, but not those of an
        // unreadable one.
        for (const fs::path& path : found_.hidden) {
            const auto is_inside = [&](const fs::path& open) {
                return support::is_within(open, path);
            };
            mounts_.hide(path,
                         std::ranges::any_of(exposed_, is_inside) ? view::hidden : view::locked);
        }
        // A line that begins with the home folder's path names something outside the workspace.
        const fs::path home = support::home_folder();
        for (const std::string& text : limits_.hidden)
            for (const std::string_view line : support::split_lines(text))
                if (const auto path = support::resolve_path(fs::path("/") / line);
                    path && home.has_relative_path() && line.starts_with(home.native() + '/'))
                    mounts_.hide(*path);
    }

    void hide_credential_files() {
        // A tracked file is in the history anyway, and git cannot commit or switch without it.
        const auto is_tracked = [&](const fs::path& file) {
            const auto checkout = support::find_git_checkout(file.parent_path());
            return checkout && tracks(*checkout, file, false);
        };
        path_list untracked;
        for (const fs::path& file : found_.credentials) {
            if (!mounts_.is_shown(file) || is_within_any(file, limits_.private_paths) ||
                (mounts_.view_of(file) == view::writable && is_tracked(file)))
                continue;
            if (mounts_.view_of(file) == view::writable)
                untracked.push_back(file);
            // A file that is matched by its name alone still matches if a parent folder is moved,
            // so its parents need no pinning.
            if (support::is_credential_file(file.filename().native()))
                mounts_.set(file, view::hidden);
            else
                mounts_.hide(file);
            if (file.filename() == ".npmrc")
                show_npm_settings(file, file);
        }
        exclude_from_git(untracked, mounts_);
    }

    /// Without its config, npm would silently use the public registry.
    void show_npm_settings(const fs::path& file, const fs::path& target) {
        if (auto settings = support::npm_config_without_credentials(file))
            mounts_.replace(target, std::move(*settings));
        else if (std::error_code absent; fs::is_regular_file(file, absent))
            mounts_.add_alias(target, file);
    }

    void show_users_npm_settings() {
        const fs::path given = support::home_folder() / ".npmrc";
        std::error_code absent;
        const fs::path file = fs::canonical(given, absent);
        const fs::path home = fs::canonical(given.parent_path(), absent);
        if (given.is_absolute() && !file.empty() && !mounts_.is_shown(file))
            show_npm_settings(file, mounts_.is_shown(home) ? file : given);
    }

    bool tracks(const support::git_checkout& checkout, const fs::path& path, bool is_folder) {
        return indexes_.try_emplace(checkout.root, checkout.own_folder)
            .first->second.tracks(path.lexically_relative(checkout.root).native(), is_folder);
    }

    /// Git would commit the tracked files of a folder that looks empty as deleted.
    void lock_tracked_folders() {
        for (const fs::path& hidden : mounts_.paths_with(view::hidden))
            if (const auto checkout = support::find_git_checkout(hidden.parent_path()))
                lock_if_tracked(*checkout, hidden);
    }

    void lock_if_tracked(const support::git_checkout& checkout, const fs::path& path) {
        std::error_code error;
        const bool is_folder = fs::is_directory(fs::symlink_status(path, error));
        if (mounts_.view_of(path) != view::hidden || !tracks(checkout, path, is_folder))
            return;
        if (!mounts_.shows_anything_in(path))
            return mounts_.set(path, is_folder ? view::locked : view::hidden);
        for (fs::directory_iterator entry(path, error), end; entry != end; entry.increment(error))
            lock_if_tracked(checkout, *entry);
    }

    /// Whether git could move HEAD, but not update all of the checkout's files.
    bool has_read_only_tracked_files() {
        const auto checkout = support::find_git_checkout(limits_.workspace);
        if (!checkout ||
            mounts_.view_of(
                support::outside_git_folder(limits_.workspace).value_or(checkout->root)) !=
                view::writable)
            return false;
        const auto is_tracked = [&](const fs::path& path) {
            return support::is_within(path, checkout->root) &&
                   !support::is_within(path, checkout->root / ".git") &&
                   tracks(*checkout, path, true);
        };
        return mounts_.view_of(checkout->root) != view::writable ||
               std::ranges::any_of(mounts_.paths_with(view::read_only), is_tracked);
    }

    void protect_files() {
        if (writable_.empty())
            return;
        for (const fs::path& path : limits_.protected_paths)
            mounts_.protect(path);
        for (const fs::path& repository : found_.nearest_repositories())
            for (const fs::path& control : git_controls(repository))
                mounts_.protect(control);
    }

    sandbox_plan finish(std::string_view search_path) && {
        // In a user namespace of its own, a command could detach the mounts that protect files.
        sandbox_plan plan{{"--die-with-parent", "--unshare-user", "--disable-userns",
                           "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL"}};
        if (!wanted_.network)
            plan.options.emplace_back("--unshare-net");
        for (const fs::path& path : exposed_)
            if (std::error_code gone; fs::is_socket(path, gone))
                plan.exposed_sockets.push_back(path);

        const bool has_own_tmp = mounts_.view_of("/tmp") == view::scratch;
        if ((!writable_.empty() || !has_own_tmp) && !mounts_.is_shown("/dev/shm"))
            mounts_.set("/dev/shm", view::scratch);
        const fs::path temporary = has_own_tmp ? "/tmp" : "/dev/shm";
        if (has_read_only_tracked_files())
            wrap_git_programs(search_path, temporary / ".belay", mounts_);
        if (wanted_.workspace_only)
            hide_private_diffs(found_, limits_, temporary / ".belay", mounts_, plan);
        std::move(mounts_).write_to(plan);
        plan.options.insert(plan.options.end(), {"--setenv", "TMPDIR", temporary, "--setenv",
                                                 "GIT_DISCOVERY_ACROSS_FILESYSTEM", "1"});
        return plan;
    }

    const sandbox_options& wanted_;
    const boundaries& limits_;
    const path_list writable_;
    const path_list exposed_;
    mount_layout mounts_;
    folder_contents found_;
    std::map<fs::path, support::git_index> indexes_; // By the checkout's root.
};

} // namespace

result<sandbox_plan> plan_sandbox(const sandbox_options& wanted, const boundaries& limits,
                                  std::string_view search_path) {
    auto writable = resolve_all(wanted.writable, limits.workspace);
    auto exposed = resolve_all(wanted.expose, limits.workspace);
    if (!writable || !exposed)
        return (writable ? exposed : writable).error();
    return planner(wanted, limits, std::move(*writable), std::move(*exposed)).run(search_path);
}

} // namespace belay::sandbox
