#include "skipped_paths.hpp"

#include "support/text/text.hpp"

#include <fmt/format.h>

namespace belay::files {

void skipped_paths::report_unexpected(const scope& where, listing& lines,
                                      bool found_nothing) const {
    constexpr std::size_t max_files_named = 10;
    if (found_nothing && (!text_files.empty() || unreadable > 0))
        lines.remark(fmt::format("[Nothing was found, but the search is incomplete.{}]",
                                 describe_usual_skips()));
    std::size_t named = 0;
    for (const auto& [path, why] : text_files) {
        if (named++ == max_files_named) {
            lines.remark(fmt::format("[Not searched in full: {} more.]",
                                     text_files.size() - max_files_named));
            break;
        }
        const std::string shown = where.display(path);
        lines.add(shown, fmt::format("{}: [{}]", shown, why));
    }
    if (unreadable > 0)
        lines.remark(fmt::format("[{} could not be read.]", support::count_of(unreadable, "path")));
}

std::string skipped_paths::describe_usual_skips() const {
    std::vector<std::string> parts;
    if (ignored > 0)
        parts.push_back(support::count_of(ignored, "git-ignored path") + " (set `all` for these)");
    if (binary > 0)
        parts.push_back(support::count_of(binary, "binary file"));
    if (links > 0)
        parts.push_back(support::count_of(links, "symbolic link"));
    return parts.empty() ? "" : fmt::format(" Skipped: {}.", fmt::join(parts, ", "));
}

} // namespace belay::files
