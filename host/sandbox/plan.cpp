#include "sandbox/plan.hpp"

#include "sandbox/git_controls.hpp"
#include "support/fs/file.hpp"
#include "support/fs/paths.hpp"
#include "support/text/text.hpp"

#include <algorithm>
#include <set>

namespace belay::sandbox {
namespace {

namespace fs = std::filesystem;
using support::is_within;

/// How a path, and all below it that has no view of its own, looks from inside.
enum class view { read_only, writable, hidden, scratch, devices, processes };

fs::file_type type_of(const fs::path& path) {
    std::error_code unknown;
    return fs::symlink_status(path, unknown).type();
}

bool is_present(const fs::path& path) {
    return fs::exists(fs::file_status(type_of(path)));
}

/// The path itself, or its deepest ancestor that can be seen.
fs::path deepest_present(fs::path path) {
    while (!is_present(path) && path.has_relative_path())
        path = path.parent_path();
    return path;
}

result<std::vector<fs::path>> resolve_all(const std::vector<std::string>& paths,
                                          const fs::path& base) {
    std::vector<fs::path> all;
    for (const std::string& path : paths) {
        const auto resolved = support::resolve_path(support::absolute_path(path, base));
        if (!resolved)
            return resolved.error();
        if (is_present(*resolved))
            all.push_back(*resolved);
    }
    return all;
}

/// The sockets on disk that some process of this network namespace has bound.
std::vector<fs::path> bound_sockets() {
    const auto table = support::read_file("/proc/net/unix", SIZE_MAX);
    std::vector<fs::path> sockets;
    if (!table)
        return sockets;
    for (const std::string_view line : support::split_lines(*table)) {
        const std::size_t start = line.find(" /");
        if (start == std::string_view::npos)
            continue;
        const auto path = support::resolve_path(line.substr(start + 1));
        if (path && type_of(*path) == fs::file_type::socket)
            sockets.push_back(*path);
    }
    return sockets;
}

class layout {
public:
    void set(const fs::path& path, view how) { views_[path] = how; }

    view view_of(fs::path path) const {
        while (!views_.contains(path))
            path = path.parent_path();
        return views_.at(path);
    }

    bool is_shown(const fs::path& path) const {
        return view_of(path) == view::read_only || view_of(path) == view::writable;
    }

    void show(const fs::path& path) {
        if (!is_shown(path))
            set(path, view::read_only);
    }

    /// Keeps the path from being read, as well as from being changed.
    void hide(const fs::path& path) {
        if (!is_shown(path))
            return;
        keep_in_place(path);
        if (is_present(path))
            set(path, view::hidden);
    }

    /// Keeps the path from being changed. It need not be resolved.
    void protect(const fs::path& path) {
        fs::path position;
        for (const fs::path& part : path) {
            const fs::path next = position / part;
            const auto resolved = support::resolve_path(next);
            if (!resolved)
                return;
            std::error_code no_link;
            const fs::path target = fs::read_symlink(next, no_link);
            if (!no_link && view_of(next) == view::writable) {
                pin_folders_above(next);
                tripwires_.push_back({next, target});
            }
            position = *resolved;
        }
        if (view_of(position) != view::writable)
            return;
        // An empty hooks folder means nothing to git, and a mount is surer than a tripwire.
        std::error_code unwritable;
        if (position.filename() == "hooks" && is_present(position.parent_path() / "HEAD"))
            fs::create_directory(position, unwritable);
        keep_in_place(position);
        if (is_present(position))
            set(position, view::read_only);
    }

    /// Parents come before their children, so a deeper view wins.
    void write_to(sandbox_plan& plan) const {
        const auto add = [&](std::initializer_list<std::string> words) {
            plan.options.insert(plan.options.end(), words);
        };
        for (const auto& [path, how] : views_) {
            if (how == view::read_only) {
                add({"--ro-bind", path, path});
            } else if (how == view::writable) {
                add({"--bind", path, path});
                // A mount point cannot be renamed, even when another mount covers it. Covering
                // them lets files still move into and out of these folders.
                for (const fs::path& folder : pinned_)
                    if (is_within(folder, path))
                        add({"--bind", folder, folder});
                add({"--bind", path, path});
            } else if (how == view::devices || how == view::processes) {
                add({how == view::devices ? "--dev" : "--proc", path});
            } else if (how == view::scratch || type_of(path) == fs::file_type::directory) {
                add({"--tmpfs", path});
            } else {
                add({"--ro-bind", "/dev/null", path}); // No device opens on such a mount.
            }
        }
        for (const auto& [path, how] : views_)
            if (how == view::devices ||
                (how == view::hidden && type_of(path) == fs::file_type::directory))
                add({"--remount-ro", path});
        plan.tripwires = tripwires_;
    }

private:
    void pin_folders_above(const fs::path& path) {
        for (fs::path folder = deepest_present(path.parent_path()); folder.has_relative_path();
             folder = folder.parent_path())
            if (!views_.contains(folder) && view_of(folder) == view::writable)
                pinned_.insert(folder);
    }

    void keep_in_place(const fs::path& path) {
        if (view_of(path) != view::writable)
            return;
        pin_folders_above(path);
        const fs::path known = deepest_present(path);
        if (type_of(path) == fs::file_type::none) // Closed to us, but a command could open it.
            set(known, view::hidden);
        else if (known != path && type_of(known) == fs::file_type::directory)
            tripwires_.push_back({path, {}});
    }

    std::map<fs::path, view> views_{{"/", view::read_only},
                                    {"/dev", view::devices},
                                    {"/proc", view::processes},
                                    {"/tmp", view::scratch}};
    std::set<fs::path> pinned_;
    std::vector<tripwire> tripwires_;
};

void allow_writes(layout& mounts, const std::vector<fs::path>& writable, const boundaries& limits) {
    for (const fs::path& path : writable)
        if (!is_within_any(path, limits.protected_paths) &&
            !is_within_any(path, limits.private_paths))
            mounts.set(path, view::writable);
}

void hide_credentials(layout& mounts, std::vector<fs::path> exposed, const boundaries& limits) {
    // Exposing ~/.kube shows all of it; exposing ~ does not.
    std::erase_if(exposed,
                  [&](const fs::path& path) { return !is_within_any(path, limits.private_paths); });
    for (const fs::path& path : limits.private_paths) {
        if (is_within_any(path, exposed))
            mounts.protect(path);
        else
            mounts.hide(path);
    }
}

void protect_files(layout& mounts, const std::vector<fs::path>& writable,
                   const boundaries& limits) {
    for (const fs::path& path : limits.protected_paths)
        mounts.protect(path);
    for (const fs::path& path : writable)
        for (const fs::path& repository : find_repositories(path))
            for (const fs::path& control : git_controls(repository))
                mounts.protect(control);
}

/// Most sockets are in /run. So, often, is the resolver's config.
void hide_run(layout& mounts) {
    mounts.hide("/run");
    if (const auto resolver = support::resolve_path("/etc/resolv.conf");
        resolver && is_present(*resolver))
        mounts.show(*resolver);
}

void hide_sockets(layout& mounts, const std::vector<fs::path>& exposed) {
    for (const fs::path& socket : bound_sockets())
        if (std::ranges::find(exposed, socket) == exposed.end())
            mounts.hide(socket);
}

} // namespace

result<sandbox_plan> plan_sandbox(const sandbox_options& wanted, const boundaries& limits) {
    const auto writable = resolve_all(wanted.writable, limits.workspace);
    const auto exposed = resolve_all(wanted.expose, limits.workspace);
    if (!writable || !exposed)
        return (writable ? exposed : writable).error();

    // In a user namespace of its own, a command could detach the mounts that protect files.
    sandbox_plan plan{{"--die-with-parent", "--unshare-user", "--disable-userns", "--unshare-pid",
                       "--unshare-ipc", "--cap-drop", "ALL"}};
    if (!wanted.network)
        plan.options.emplace_back("--unshare-net");
    plan.allows_unix_sockets = std::ranges::any_of(
        *exposed, [](const fs::path& path) { return type_of(path) == fs::file_type::socket; });

    layout mounts;
    const auto show_wanted = [&] {
        mounts.show(limits.workspace);
        for (const fs::path& path : *exposed)
            mounts.show(path);
    };
    if (plan.allows_unix_sockets && std::ranges::find(*exposed, "/run") == exposed->end())
        hide_run(mounts);
    allow_writes(mounts, *writable, limits);
    show_wanted();
    hide_credentials(mounts, *exposed, limits);
    protect_files(mounts, *writable, limits);
    show_wanted(); // Again, for those inside what has just been hidden.
    if (plan.allows_unix_sockets)
        hide_sockets(mounts, *exposed);

    const bool has_own_tmp = mounts.view_of("/tmp") == view::scratch;
    if ((!writable->empty() || !has_own_tmp) && !mounts.is_shown("/dev/shm"))
        mounts.set("/dev/shm", view::scratch);
    mounts.write_to(plan);
    plan.options.insert(plan.options.end(),
                        {"--setenv", "TMPDIR", has_own_tmp ? "/tmp" : "/dev/shm"});
    return plan;
}

} // namespace belay::sandbox
