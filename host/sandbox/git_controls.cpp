#include "sandbox/git_controls.hpp"

#include "support/fs/paths.hpp"
#include "support/fs/regular_file.hpp"
#include "support/text/ascii.hpp"
#include "support/text/text.hpp"

#include <algorithm>
#include <set>

namespace belay::sandbox {
namespace {

namespace fs = std::filesystem;

constexpr int max_depth = 10; // Of includes, as in git, and of submodules.

fs::file_type target_type_of(const fs::path& path) {
    std::error_code absent;
    return fs::status(path, absent).type();
}

/// Empty for anything but a regular file: opening a named pipe would hang.
std::string text_of(const fs::path& file) {
    const auto text = support::read_regular_file(file, std::size_t{16} << 20);
    return text ? std::string(support::without_bom(*text)) : std::string();
}

std::vector<fs::directory_entry> entries_of(const fs::path& folder) {
    std::vector<fs::directory_entry> entries;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error))
        entries.push_back(*entry);
    return entries;
}

bool is_real_folder(const fs::directory_entry& entry) {
    std::error_code gone;
    return !entry.is_symlink(gone) && entry.is_directory(gone);
}

bool begins_with_word(std::string_view text, std::string_view word) {
    return support::lower_case(text.substr(0, word.size())) == support::lower_case(word);
}

/// The value, if the line of a git config sets this key.
std::string value_for(std::string_view key, std::string_view line) {
    if (!begins_with_word(line, key))
        return {};
    line = support::trim(line.substr(key.size()));
    if (!line.starts_with('='))
        return {};
    std::string value;
    bool quoted = false;
    for (const char letter : line.substr(1)) {
        if (!quoted && (letter == '#' || letter == ';'))
            break;
        if (letter == '"')
            quoted = !quoted;
        else
            value += letter;
    }
    return std::string(support::trim(value));
}

struct collector {
    fs::path work_tree;
    std::set<fs::path> found{};
    std::vector<fs::path> configs{};

    void add_hooks(const fs::path& folder) {
        found.insert(folder);
        std::error_code gone;
        for (const fs::directory_entry& hook : entries_of(folder))
            if (hook.is_symlink(gone))
                found.insert(hook.path());
    }

    void add_config(const fs::path& file, int depth) {
        if (depth > max_depth || !found.insert(file).second)
            return;
        configs.push_back(file);
        const std::string text = text_of(file);
        bool includes = false;
        for (std::string_view line : support::split_lines(text)) {
            line = support::trim(line);
            if (line.starts_with('[')) {
                includes = begins_with_word(line, "[include");
                line = support::trim(line.substr(line.rfind(']') + 1));
            }
            if (const std::string other = value_for("path", line); includes && !other.empty())
                add_config(support::absolute_path(other, file.parent_path()), depth + 1);
            if (const std::string hooks = value_for("hooksPath", line); !hooks.empty())
                add_hooks(support::absolute_path(hooks, work_tree));
        }
    }

    void add_submodules(const fs::path& folder, int depth) {
        for (const fs::directory_entry& entry : entries_of(folder)) {
            if (depth > max_depth || !is_real_folder(entry))
                continue;
            if (target_type_of(entry.path() / "HEAD") == fs::file_type::regular)
                add_git_folder(entry.path(), depth + 1);
            else
                add_submodules(entry.path(), depth + 1); // A submodule's name may hold slashes.
        }
    }

    void add_worktree(const fs::path& folder) {
        found.insert(folder / "commondir");
        add_config(folder / "config.worktree", 0);
    }

    void add_git_folder(const fs::path& folder, int depth) {
        add_config(folder / "config", 0);
        add_hooks(folder / "hooks");
        add_worktree(folder);
        for (const fs::directory_entry& entry : entries_of(folder / "worktrees"))
            add_worktree(entry.path());
        add_submodules(folder / "modules", depth);
    }
};

collector collect(const fs::path& folder) {
    collector controls{folder};
    fs::path git_folder = folder / ".git";
    if (target_type_of(git_folder) == fs::file_type::regular) {
        controls.found.insert(git_folder);
        const std::string pointer = text_of(git_folder);
        if (constexpr std::string_view label = "gitdir:"; pointer.starts_with(label))
            git_folder = folder / support::trim(std::string_view(pointer).substr(label.size()));
    }
    if (target_type_of(git_folder) == fs::file_type::directory) {
        controls.add_worktree(git_folder);
        const std::string common = text_of(git_folder / "commondir");
        controls.add_git_folder(common.empty() ? git_folder : git_folder / support::trim(common),
                                0);
    }
    return controls;
}

} // namespace

std::vector<fs::path> git_controls(const fs::path& folder) {
    const collector controls = collect(folder);
    return {controls.found.begin(), controls.found.end()};
}

std::vector<fs::path> git_configs(const fs::path& folder) {
    return collect(folder).configs;
}

} // namespace belay::sandbox
