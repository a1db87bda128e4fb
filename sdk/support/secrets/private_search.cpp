#include "support/secrets/private_search.hpp"

#include "support/fs/git_checkout.hpp"
#include "support/fs/paths.hpp"
#include "support/fs/regular_file.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace belay::support {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_searched_entries = 1'000'000;
constexpr std::size_t max_gitignore_bytes = std::size_t{4} << 20;

bool any_glob_matches(const std::vector<std::string>& globs, std::string_view name) {
    return std::ranges::any_of(globs, [&](const auto& glob) { return glob_matches(glob, name); });
}

class private_file_finder {
public:
    private_file_finder(const search_scope& scope, const private_files& files)
        : scope_(scope), files_(files) {}

    /// `root` is where `given` leads.
    std::string run(const fs::path& given, const fs::path& root) {
        given_root_ = given.lexically_normal() / "";
        root_bytes_ = (root / "").native().size();
        // Outside a checkout, a .gitignore has no effect.
        if (const auto checkout = find_git_checkout(root); checkout && !scope_.ignored_files) {
            reads_gitignore_ = true;
            fs::path above = checkout->root;
            for (const fs::path& name : root.lexically_relative(checkout->root)) {
                push_gitignore(above);
                above /= name;
            }
        }
        const std::string found = search(root);
        return entries_ > max_searched_entries ? root.native() : found;
    }

private:
    struct gitignore {
        std::size_t folder_bytes;
        path_rules rules;
    };

    void push_gitignore(const fs::path& folder) {
        std::string text;
        if (reads_gitignore_)
            if (auto bytes = read_regular_file(folder / ".gitignore", max_gitignore_bytes))
                text = std::move(*bytes);
        gitignores_.push_back({(folder / "").native().size(), path_rules(text)});
    }

    bool is_ignored(std::string_view path, bool is_folder) const {
        for (const gitignore& file : std::views::reverse(gitignores_))
            if (const auto matched = file.rules.judge(path.substr(file.folder_bytes), is_folder))
                return *matched;
        return false;
    }

    bool is_opened(const fs::path& path, bool is_folder) const {
        const std::string name = path.filename();
        if (is_folder ? name == ".git" || any_glob_matches(scope_.exclude_folders, name)
                      : !scope_.includes_file(given_root_ + path.native().substr(root_bytes_)))
            return false;
        return (scope_.dot_files || !name.starts_with('.')) &&
               !is_ignored(path.native(), is_folder);
    }

    std::string search(const fs::path& folder) {
        push_gitignore(folder);
        std::string found;
        std::vector<fs::path> subfolders; // Searched last, so that the nearest file is named.
        std::error_code error;
        for (fs::directory_iterator entry(folder, error), end;
             found.empty() && entry != end && ++entries_ <= max_searched_entries;
             entry.increment(error)) {
            std::error_code gone;
            const bool is_link = entry->is_symlink(gone);
            const bool is_folder = entry->is_directory(gone);
            if ((is_link && !scope_.follows_links) || !is_opened(*entry, is_folder))
                continue;
            const fs::path target = is_link ? fs::canonical(*entry, gone) : entry->path();
            if (is_folder && (!is_link || followed_.insert(target).second))
                subfolders.push_back(*entry);
            else if (!is_folder && (files_.covers(entry->path().native(), false) ||
                                    (is_link && files_.covers(target.native(), false))))
                found = entry->path();
        }
        for (const fs::path& subfolder : subfolders)
            if (found.empty())
                found = search(subfolder);
        gitignores_.pop_back();
        return found;
    }

    const search_scope& scope_;
    const private_files& files_;
    std::string given_root_;
    std::size_t root_bytes_ = 0;
    bool reads_gitignore_ = false;
    std::vector<gitignore> gitignores_; // Of the folders down to the current one.
    std::set<fs::path> followed_;
    std::size_t entries_ = 0;
};

} // namespace

void search_scope::add_ripgrep_glob(std::string_view glob) {
    const bool excludes = glob.starts_with('!');
    glob.remove_prefix(excludes ? 1 : 0);
    const auto expanded = expand_braces(glob);
    if (!excludes) {
        dot_files = ignored_files = true;
        exclude.clear(); // A later glob overrides an earlier one.
        if (!expanded)
            include.emplace_back("*");
    }
    for (const std::string& each : expanded ? *expanded : std::vector<std::string>()) {
        // In doubt, a glob with folders includes by name alone, and excludes nothing.
        const std::string name = each.substr(each.rfind('/') + 1);
        if (!excludes && each != name && each.find_first_of("*?[./") != 0) {
            include_paths.push_back("**/" + each); // The search may start in any folder.
        } else if (!excludes) {
            include.push_back(name);
        } else if (each == name || each == "**/" + name) {
            exclude.push_back(name);
            exclude_folders.push_back(name);
        }
    }
}

// The last glob that matches counts, and a name that none matches is searched unless the first glob
// includes.
void search_scope::add_grep_glob(std::string_view glob, bool includes) {
    if (includes && !exclude.empty()) {
        include.emplace_back(include.empty() ? "*" : glob);
        exclude.clear();
    } else {
        (includes ? include : exclude).emplace_back(glob);
    }
}

bool search_scope::includes_file(std::string_view path) const {
    const std::string_view name = path.substr(path.rfind('/') + 1);
    return ((include.empty() && include_paths.empty()) || any_glob_matches(include, name) ||
            any_glob_matches(include_paths, path_for_rules(path, base))) &&
           !any_glob_matches(exclude, name);
}

std::string find_private_file(const fs::path& root, const search_scope& scope,
                              const private_files& files) {
    const auto resolved = resolve_path(root);
    if (std::error_code absent; resolved && fs::is_directory(*resolved, absent))
        return private_file_finder(scope, files).run(root, *resolved);
    const bool is_private = files.covers(root.lexically_normal().native(), false) ||
                            (resolved && files.covers(resolved->native(), false));
    return is_private ? root.lexically_normal().native() : std::string();
}

} // namespace belay::support
