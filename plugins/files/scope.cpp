#include "scope.hpp"

#include "support/fs/paths.hpp"
#include "support/text/text.hpp"

#include <algorithm>

namespace belay::files {
namespace {

bool lies_in(std::string_view path, std::string_view folder) {
    return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

} // namespace

bool scope::is_private(std::string_view path, bool is_folder) const {
    if (private_files.covers(path, is_folder))
        return true;
    if (path.starts_with("/proc/") && (path.ends_with("/environ") || path.ends_with("/mem")))
        return true;
    return std::ranges::any_of(*private_paths, [&](const std::filesystem::path& folder) {
        return lies_in(path, folder.native());
    });
}

result<std::filesystem::path> scope::resolve(const std::filesystem::path& path) const {
    auto resolved = support::resolve_path(path);
    if (std::error_code absent;
        resolved && is_private(resolved->native(), is_directory(*resolved, absent)))
        return fail("it is private: it may hold credentials or the agent's own state");
    return resolved;
}

std::string scope::display(std::string_view path) const {
    if (path == workspace.native())
        return ".";
    if (lies_in(path, workspace.native()))
        path.remove_prefix(workspace.native().size() + 1);
    // A bare ~ would lead to the home folder when the model passes it back.
    const bool like_home = path == "~" || path.starts_with("~/");
    return (like_home ? "./" : "") + support::printable_line(path);
}

void listing::add(const std::string& path, std::string_view lines) {
    paths_.emplace_back(path);
    append(lines);
}

void listing::remark(const std::string& line) {
    remarks_.emplace_back(line);
    append(line);
}

void listing::append(std::string_view lines) {
    content_.append(content_.empty() ? "" : "\n").append(lines);
}

tool_result listing::finish(std::string_view if_empty) && {
    return {.content = content_.empty() ? std::string(if_empty) : std::move(content_),
            .data = {{"paths", std::move(paths_)},
                     {"remarks", std::move(remarks_)},
                     {"if_empty", if_empty}}};
}

tool_result cannot(std::string_view verb, std::string_view path, const failure& cause) {
    return tool_error(fmt::format("Cannot {} {}: {}.", verb, path, cause.message));
}

} // namespace belay::files
