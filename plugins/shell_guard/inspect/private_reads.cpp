#include "inspect/private_reads.hpp"

#include "inspect/file_sets.hpp"

#include "support/fs/git_checkout.hpp"
#include "support/fs/git_index.hpp"
#include "support/fs/paths.hpp"

#include <fmt/core.h>

#include <map>

namespace belay::shell_guard {
namespace {

namespace fs = std::filesystem;

class private_read_finder {
public:
    explicit private_read_finder(const private_places& places) : places_(places) {}

    /// A private file of the set; empty if there is none.
    std::string find(const file_set& files, const fs::path& folder) {
        std::vector<fs::path> roots;
        for (const named_path& path : files.paths)
            std::ranges::move(expand_path(path, folder, files.globs_dot_files),
                              std::back_inserter(roots));
        // An operand that is not on the disk may be a revision, or an unlisted option's value.
        const auto is_present = [](const fs::path& path) {
            std::error_code absent;
            return fs::exists(path, absent);
        };
        if (files.tracked.needs_whole_checkout() ||
            (files.defaults_to_folder && std::ranges::none_of(roots, is_present))) {
            const auto checkout = support::find_git_checkout(folder);
            roots.push_back(files.depth == search_depth::tracked && checkout ? checkout->root
                                                                             : folder);
        }
        for (const fs::path& root : roots)
            if (std::string found = find_at(root, files, folder); !found.empty())
                return found;
        return {};
    }

private:
    std::string find_at(const fs::path& given, const file_set& files, const fs::path& folder) {
        const auto resolved = support::resolve_path(given);
        const fs::path root = resolved ? *resolved : given.lexically_normal();
        std::error_code absent;
        const bool is_folder = fs::is_directory(root, absent);
        if (is_folder && files.depth == search_depth::none)
            return {};
        for (const fs::path& path : places_.paths)
            if (support::is_within(root, path) ||
                (is_folder && files.depth > search_depth::tracked &&
                 support::is_within(path, root) && fs::exists(path, absent)))
                return path;
        if (is_folder && files.depth == search_depth::tracked)
            return find_tracked(root, files.tracked, folder);
        if (!is_folder)
            return support::find_private_file(given, {}, places_.files);
        const auto [earlier, is_new] = searched_.try_emplace({root, files.scope});
        if (is_new)
            earlier->second = support::find_private_file(root, files.scope, places_.files);
        return earlier->second;
    }

    std::string find_tracked(const fs::path& folder, const pathspecs& wanted,
                             const fs::path& working_folder) const {
        const auto checkout = support::find_git_checkout(folder);
        if (!checkout)
            return {};
        const auto start = support::resolve_path(working_folder);
        const support::git_index index(checkout->own_folder);
        const std::string root = checkout->root / "";
        for (const std::string& path : index.paths())
            if (const std::string file = root + path; places_.files.covers(file, false) &&
                                                      support::is_within(file, folder) &&
                                                      (!start || wanted.selects(file, *start)))
                return file;
        return {};
    }

    const private_places& places_;
    std::map<std::pair<fs::path, support::search_scope>, std::string> searched_;
};

} // namespace

bool rate_private_reads(std::vector<part>& parts, const working_folders& folders,
                        const private_places& places) {
    private_read_finder finder(places);
    for (std::size_t index = 0; index < parts.size(); ++index) {
        if (parts[index].host != npos && parts[parts[index].host].needs_network)
            continue; // It runs on another machine.
        std::vector<fs::path> candidates = folders.of(parts[index]);
        if (!folders.are_all_known())
            candidates.push_back(places.workspace);
        for (const file_set& files : files_read_by(parts, index))
            for (const fs::path& folder : candidates)
                if (const std::string found = finder.find(files, folder); !found.empty()) {
                    const fs::path shown =
                        support::is_within(found, places.workspace)
                            ? fs::path(found).lexically_relative(places.workspace)
                            : fs::path(found);
                    parts[index].rating.raise(inconclusive(fmt::format(
                        "it can read {}, which is private; name other files or folders, or "
                        "exclude that one",
                        shown.native())));
                    return true;
                }
    }
    return false;
}

} // namespace belay::shell_guard
