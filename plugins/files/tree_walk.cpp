#include "tree_walk.hpp"

#include "support/fs/git_checkout.hpp"
#include "support/fs/paths.hpp"
#include "support/fs/regular_file.hpp"
#include "support/text/text.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <memory>
#include <ranges>

namespace belay::files {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_ignore_bytes = std::size_t{4} << 20;

/// Like git, this does not follow a symbolic link to an ignore file.
std::string ignore_text(const fs::path& file) {
    if (std::error_code ignored; fs::is_symlink(file, ignored))
        return {};
    const auto text = support::read_regular_file(file, max_ignore_bytes);
    return text ? std::string(support::without_bom(*text)) + '\n' : std::string();
}

int type_of(DIR* folder, const dirent& item) {
    struct stat status{};
    if (item.d_type == DT_UNKNOWN &&
        ::fstatat(::dirfd(folder), item.d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
        return IFTODT(status.st_mode);
    return item.d_type;
}

struct folder_closer {
    void operator()(DIR* folder) const { ::closedir(folder); }
};

} // namespace

tree_walk::tree_walk(const scope& where, walk_options options, std::stop_token stop)
    : where_(where), options_(std::move(options)), stop_(std::move(stop)) {
    const fs::path& root = options_.root;
    const auto checkout = support::find_git_checkout(root);
    const fs::path& top = checkout ? checkout->root : where_.workspace;
    if (root != top && support::is_within(root, top)) {
        fs::path above = top;
        for (const fs::path& name : root.lexically_relative(top)) {
            push(above / "", checkout && above == top, true);
            above /= name;
        }
    }
    root_size_ = (root / "").native().size();
    enter(root / "", false);
}

void tree_walk::push(std::string path, bool has_git, bool has_gitignore) {
    std::string rules;
    if (const auto checkout = has_git ? support::find_git_checkout(path) : std::nullopt)
        rules = ignore_text(checkout->common_folder / "info/exclude");
    if (has_gitignore)
        rules += ignore_text(path + ".gitignore");
    levels_.push_back({std::move(path), support::path_rules(rules), has_git});
}

void tree_walk::enter(std::string path, bool is_ignored) {
    const std::unique_ptr<DIR, folder_closer> folder(::opendir(path.c_str()));
    if (!folder) {
        ++skipped_.unreadable;
        return;
    }
    std::vector<child> entries;
    bool has_git = false;
    bool has_gitignore = false;
    while (const dirent* item = ::readdir(folder.get())) {
        const std::string_view name = item->d_name;
        has_git = has_git || name == ".git";
        has_gitignore = has_gitignore || name == ".gitignore";
        if (name == "." || name == ".." || name == ".git")
            continue;
        const int type = type_of(folder.get(), *item);
        if (type == DT_DIR)
            entries.push_back({std::string(name) + '/'});
        else if (type == DT_REG || type == DT_LNK)
            entries.push_back({std::string(name), type == DT_LNK});
    }
    std::ranges::sort(entries, std::greater(), &child::name);
    push(std::move(path), has_git, has_gitignore);
    levels_.back().is_ignored = is_ignored && !has_git;
    levels_.back().waiting = std::move(entries);
}

bool tree_walk::is_ignored(std::string_view path, bool is_folder) const {
    if (levels_.back().is_ignored)
        return true;
    for (const level& above : std::views::reverse(levels_)) {
        if (!above.ignored.empty())
            if (const auto said = above.ignored.judge(path.substr(above.path.size()), is_folder))
                return *said;
        if (above.is_checkout)
            break;
    }
    return false;
}

bool tree_walk::is_tracked(std::string_view path, bool is_folder) {
    const auto top = std::ranges::find(levels_.rbegin(), levels_.rend(), true, &level::is_checkout);
    if (top == levels_.rend())
        return false;
    if (!top->index)
        if (const auto checkout = support::find_git_checkout(top->path))
            top->index.emplace(checkout->own_folder);
    return top->index && top->index->tracks(path.substr(top->path.size()), is_folder);
}

bool tree_walk::is_excluded(std::string_view path, bool is_folder) const {
    return std::ranges::any_of(options_.exclude, [&](const support::path_rules& rules) {
        return rules.covers(support::path_for_rules(path, where_.workspace.native()), is_folder);
    });
}

bool tree_walk::is_wanted(std::string_view path, bool is_folder) const {
    const auto fits = [&](const std::string& pattern) {
        return is_folder ? support::glob_reaches_below(pattern, path.substr(root_size_))
                         : support::glob_matches(pattern, path.substr(root_size_));
    };
    const bool unfiltered = options_.patterns.empty() || (options_.negated && is_folder);
    return (unfiltered || std::ranges::any_of(options_.patterns, fits) != options_.negated) &&
           !where_.is_private(path, is_folder) && !is_excluded(path, is_folder);
}

bool tree_walk::leads_to_file(const std::string& link) const {
    const auto target = where_.resolve(link);
    std::error_code ignored;
    return target && fs::is_regular_file(*target, ignored) && !is_excluded(target->native(), false);
}

std::optional<std::string> tree_walk::next() {
    while (!levels_.empty() && !stop_.stop_requested()) {
        level& current = levels_.back();
        if (current.waiting.empty()) {
            levels_.pop_back();
            continue;
        }
        std::string path = current.path + current.waiting.back().name;
        const bool is_link = current.waiting.back().is_link;
        current.waiting.pop_back();
        const bool is_folder = path.ends_with('/');
        const std::string_view bare(path.data(), path.size() - (is_folder ? 1 : 0));
        if (!is_wanted(bare, is_folder))
            continue;
        const bool ignored = !options_.include_ignored && is_ignored(bare, is_folder);
        if (ignored && !is_tracked(bare, is_folder))
            ++skipped_.ignored;
        else if (is_folder)
            enter(std::move(path), ignored);
        else if (is_link && !options_.include_links)
            ++skipped_.links;
        else if (!is_link || leads_to_file(path))
            return path;
    }
    return std::nullopt;
}

} // namespace belay::files
