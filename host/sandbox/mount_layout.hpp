// The sandbox's file system: how each path looks from inside.
#pragma once

#include "sandbox/plan.hpp"

#include <map>
#include <set>

namespace belay::sandbox {

/// How a path looks, and all below it that has no view of its own.
/// A `hidden` folder is empty, and a `locked` one cannot be entered.
enum class view { read_only, writable, hidden, locked, scratch, devices, processes };

/// Paths are resolved, except where a method says otherwise.
class mount_layout {
public:
    using path = std::filesystem::path;

    /// `root` is `read_only` or `hidden`.
    explicit mount_layout(view root);

    void set(const path& target, view how) { views_[target.native()] = how; }
    view view_of(const path& target) const { return find_view(target.native()); }
    bool is_shown(const path& target) const { return is_text_shown(target.native()); }

    /// The same, without the cost of making a `path`.
    bool is_text_shown(std::string_view target) const;

    bool shows_anything_in(const path& folder) const;

    /// The paths that have this view of their own.
    std::vector<path> paths_with(view how) const;

    /// Makes the path readable, if it exists. It need not be resolved.
    void show(const path& target);

    /// Keeps the path from being read, changed or moved.
    void hide(const path& target, view how = view::hidden);

    /// Keeps the path from being changed or moved. It need not be resolved.
    void protect(const path& target);

    /// Shows a read-only file with this content at the path.
    void replace(const path& target, std::string content);

    /// The same for a file that is missing from a read-only folder.
    void add_file(const path& target, std::string content);

    /// The same for an executable file.
    void add_program(const path& target, std::string content);

    /// Shows the machine's file `source` at the path, read-only.
    void add_alias(const path& target, const path& source) { aliases_[target] = source; }

    void write_to(sandbox_plan& plan) &&;

private:
    view find_view(std::string_view target) const;
    void bind_writable(const path& target, sandbox_plan& plan) const;
    void pin_folders_above(const path& target);
    void keep_in_place(const path& target);

    std::map<std::string, view, std::less<>> views_;
    std::map<path, path> links_; // Those that lead to shown paths.
    std::map<path, std::string> replaced_;
    std::set<path> programs_; // Among the replaced.
    std::map<path, path> aliases_;
    std::set<path> pinned_;
    std::vector<tripwire> tripwires_;
};

} // namespace belay::sandbox
