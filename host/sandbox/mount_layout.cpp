#include "sandbox/mount_layout.hpp"

#include "support/fs/paths.hpp"

#include <algorithm>
#include <deque>

namespace belay::sandbox {
namespace {

namespace fs = std::filesystem;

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

/// Where an absolute path leads, or nothing. Calls `on_link(link, target)` for each link on the
/// way.
template <class OnLink>
fs::path follow(const fs::path& path, const OnLink& on_link) {
    constexpr int max_links = 40;
    const fs::path relative = path.relative_path();
    std::deque<fs::path> parts(relative.begin(), relative.end());
    fs::path position = "/";
    for (int links = 0; !parts.empty();) {
        const fs::path part = std::move(parts.front());
        parts.pop_front();
        std::error_code no_link;
        const fs::path target = fs::read_symlink(position / part, no_link);
        if (part == "..") {
            position = position.parent_path();
        } else if (!no_link) {
            if (++links > max_links)
                return {};
            on_link(position / part, target);
            parts.insert(parts.begin(), target.begin(), target.end()); // A "/" starts over.
        } else if (part != "." && !part.empty()) {
            position /= part;
        }
    }
    return position;
}

} // namespace

mount_layout::mount_layout(view root)
    : views_{{"/", root},
             {"/dev", view::devices},
             {"/proc", view::processes},
             {"/tmp", view::scratch}} {}

view mount_layout::find_view(std::string_view target) const {
    for (; !target.empty(); target = target.substr(0, target.rfind('/'))) {
        if (const auto found = views_.find(target); found != views_.end())
            return found->second;
        if (!target.starts_with('/'))
            break;
    }
    return views_.at("/");
}

bool mount_layout::is_text_shown(std::string_view target) const {
    const view how = find_view(target);
    return how == view::read_only || how == view::writable;
}

bool mount_layout::shows_anything_in(const path& folder) const {
    return std::ranges::any_of(views_, [&](const auto& other) {
        return support::is_within(other.first, folder) && is_shown(other.first);
    });
}

std::vector<fs::path> mount_layout::paths_with(view how) const {
    std::vector<path> found;
    for (const auto& [target, its_view] : views_)
        if (its_view == how)
            found.emplace_back(target);
    return found;
}

void mount_layout::show(const path& target) {
    if (std::error_code absent; !fs::exists(target, absent))
        return;
    const path resolved = follow(target, [&](const path& at, const path& to) { links_[at] = to; });
    if (!resolved.empty() && !is_shown(resolved))
        set(resolved, view::read_only);
}

void mount_layout::hide(const path& target, view how) {
    if (!is_shown(target))
        return;
    keep_in_place(target);
    if (is_present(target))
        set(target, type_of(target) == fs::file_type::directory ? how : view::hidden);
}

void mount_layout::protect(const path& target) {
    const path resolved = follow(target, [&](const path& at, const path& to) {
        if (view_of(at) == view::writable) {
            pin_folders_above(at);
            tripwires_.push_back({at, to});
        }
    });
    if (resolved.empty() || view_of(resolved) != view::writable)
        return;
    // Create a missing hooks folder: git ignores an empty one, and a mount is safer than a
    // tripwire.
    std::error_code unwritable;
    if (resolved.filename() == "hooks" && is_present(resolved.parent_path() / "HEAD"))
        fs::create_directory(resolved, unwritable);
    keep_in_place(resolved);
    if (is_present(resolved))
        set(resolved, view::read_only);
}

void mount_layout::replace(const path& target, std::string content) {
    replaced_[target] = std::move(content);
}

// A read-only folder cannot take a new mount point, so an empty one takes its place and gets its
// entries.
void mount_layout::add_file(const path& target, std::string content) {
    const path folder = deepest_present(target);
    if (type_of(folder) != fs::file_type::directory || view_of(folder) != view::read_only)
        return;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
        if (std::error_code gone; entry->is_symlink(gone))
            links_[*entry] = fs::read_symlink(*entry, gone);
        else if (entry->path().extension() != ".lock") // It could be gone before it is mounted.
            set(*entry, view_of(*entry));
    }
    set(folder, view::hidden);
    replace(target, std::move(content));
}

void mount_layout::add_program(const path& target, std::string content) {
    replace(target, std::move(content));
    programs_.insert(target);
}

// Pins folders by making them mount points, which cannot be renamed even when another mount covers
// them. The last bind covers them, so files can still be renamed into and out of these folders.
void mount_layout::bind_writable(const path& target, sandbox_plan& plan) const {
    const auto bind = [&](const path& folder) {
        plan.options.insert(plan.options.end(), {"--bind", folder, folder});
    };
    bind(target);
    for (const path& folder : pinned_)
        if (support::is_within(folder, target))
            bind(folder);
    bind(target);
}

// Parents come before their children, so a deeper view wins.
void mount_layout::write_to(sandbox_plan& plan) && {
    const auto add = [&](std::initializer_list<std::string> words) {
        plan.options.insert(plan.options.end(), words);
    };
    std::vector<path> to_seal;
    for (const auto& [target, how] : views_) {
        const bool is_empty_folder =
            how == view::hidden && type_of(target) == fs::file_type::directory;
        if (how == view::devices || how == view::locked || is_empty_folder)
            to_seal.emplace_back(target);
        if (how == view::read_only) {
            add({"--ro-bind", target, target});
        } else if (how == view::writable) {
            bind_writable(target, plan);
        } else if (how == view::devices || how == view::processes) {
            add({how == view::devices ? "--dev" : "--proc", target});
        } else if (how == view::locked) {
            add({"--perms", "0000", "--tmpfs", target});
        } else if (how == view::hidden && !is_empty_folder) {
            if (!replaced_.contains(target) && !aliases_.contains(target))
                add({"--ro-bind", "/dev/null", target}); // The mount is nodev, so open fails.
        } else if (target != "/") {                      // The root begins as an empty tmpfs.
            add({"--tmpfs", target});
        }
    }
    for (const auto& [at, to] : links_)
        if (view_of(at) == view::hidden || view_of(at) == view::scratch)
            add({"--symlink", to, at});
    for (const auto& [target, source] : aliases_)
        add({"--ro-bind", source, target});
    for (auto& [target, content] : replaced_) {
        if (programs_.contains(target))
            add({"--perms", "0555"});
        add({"--ro-bind-data", std::to_string(first_plan_file + plan.files.size()), target});
        plan.files.push_back(std::move(content));
    }
    for (const path& target : to_seal)
        add({"--remount-ro", target});
    plan.tripwires = std::move(tripwires_);
}

void mount_layout::pin_folders_above(const path& target) {
    for (path folder = deepest_present(target.parent_path()); folder.has_relative_path();
         folder = folder.parent_path())
        if (!views_.contains(folder.native()) && view_of(folder) == view::writable)
            pinned_.insert(folder);
}

void mount_layout::keep_in_place(const path& target) {
    if (view_of(target) != view::writable)
        return;
    pin_folders_above(target);
    const path known = deepest_present(target);
    if (type_of(target) == fs::file_type::none) // Unreadable, but a command could chmod it.
        set(known, view::hidden);
    else if (known != target && type_of(known) == fs::file_type::directory)
        tripwires_.push_back({target, {}});
}

} // namespace belay::sandbox
