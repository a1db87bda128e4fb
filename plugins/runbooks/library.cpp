#include "library.hpp"

#include "support/fs/paths.hpp"
#include "support/fs/regular_file.hpp"
#include "support/text/ascii.hpp"
#include "support/text/encoding.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <ctime>

namespace belay::runbooks {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_file_bytes = std::size_t{4} << 20;
constexpr std::size_t max_total_bytes = std::size_t{128} << 20;
constexpr std::size_t max_entries = 100000;

bool is_markdown(const fs::path& file) {
    const std::string extension = support::lower_case(file.extension().native());
    return extension == ".md" || extension == ".markdown";
}

/// Empty while the file is so new that another write could leave its timestamps as they are.
std::string version_of(const struct stat& status) {
    if (std::time(nullptr) - status.st_ctim.tv_sec < 2)
        return {};
    return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                       status.st_ctim.tv_nsec);
}

/// The version of each Markdown file, by its path from the folder.
result<std::map<std::string, std::string>> list_files(const fs::path& folder) {
    std::map<std::string, std::string> versions;
    std::size_t entries = 0;
    std::size_t bytes = 0;
    std::error_code error;
    for (fs::recursive_directory_iterator
             entry(folder, fs::directory_options::skip_permission_denied, error),
         end;
         entry != end; entry.increment(error)) {
        const fs::path& path = entry->path();
        struct stat status{};
        if (path.filename().native().starts_with('.')) {
            entry.disable_recursion_pending();
        } else if (is_markdown(path) && ::stat(path.c_str(), &status) == 0 &&
                   !S_ISDIR(status.st_mode)) {
            versions[path.lexically_relative(folder)] = version_of(status);
            bytes += std::min<std::size_t>(status.st_size, max_file_bytes);
        }
        if (++entries > max_entries || bytes > max_total_bytes)
            return fail("{} holds more than {} entries or {} MiB of Markdown", folder.native(),
                        max_entries, max_total_bytes >> 20);
    }
    if (error)
        return fail("cannot list {}: {}", folder.native(), error.message());
    return versions;
}

} // namespace

result<std::string> library::read(const fs::path& file) const {
    const auto resolved = support::resolve_path(file);
    if (!resolved)
        return resolved.error();
    const auto holds_it = [&](const fs::path& place) {
        return support::is_within(*resolved, place);
    };
    if (std::ranges::any_of(private_paths_, holds_it) || holds_it("/proc"))
        return fail("it leads to a private file");
    auto text = support::read_regular_file(*resolved, max_file_bytes);
    if (const auto is_text = support::check_is_text(text ? *text : ""); !is_text)
        return is_text.error();
    return text;
}

result<void> library::refresh(const std::stop_token& stop) {
    const auto versions = list_files(folder_);
    if (!versions)
        return versions.error();
    for (const auto& [name, file] : files_)
        if (!versions->contains(name))
            index_->replace(name, {});
    std::erase_if(files_, [&](const auto& file) { return !versions->contains(file.first); });
    for (const auto& [name, version] : *versions) {
        if (stop.stop_requested())
            return fail("the call was stopped");
        if (!version.empty() && files_[name].version == version)
            continue;
        const auto text = read(folder_ / name);
        index_->replace(name, split_sections(text ? *text : ""));
        // A file with invalid UTF-8 is still indexed, and loses only the affected words.
        const result<void> whole = text ? support::check_is_utf8(*text) : text.error();
        files_[name] = {version, whole ? "" : whole.error().message};
    }
    return {};
}

result<search_result> library::search(std::string_view query, std::size_t limit,
                                      const std::stop_token& stop) {
    const std::lock_guard lock(mutex_);
    if (!index_)
        index_.emplace();
    if (const auto refreshed = refresh(stop); !refreshed)
        return refreshed.error();
    search_result found{index_->search(query, limit), {}};
    for (const auto& [name, file] : files_)
        if (!file.problem.empty())
            found.skipped.push_back(fmt::format("{}: {}", name, file.problem));
    return found;
}

} // namespace belay::runbooks
