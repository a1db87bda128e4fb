#include "path_policy.hpp"

#include "support/fs/paths.hpp"
#include "support/text/text.hpp"

#include <algorithm>
#include <climits>
#include <set>
#include <stdexcept>

namespace belay::workspace_guard {
namespace {

namespace fs = std::filesystem;
using std::string_view;

/// People also begin a glob with `./`, `../`, `~/` or the workspace's path, for which git would
/// match nothing.
std::string as_gitignore_line(string_view glob, const fs::path& workspace) {
    const string_view negation = glob.substr(0, glob.starts_with('!') ? 1 : 0);
    std::string line(glob.substr(negation.size()));
    if (line.starts_with("~/"))
        line.replace(0, 1, support::home_folder().native());
    if (line.starts_with("../"))
        line = (workspace / line).lexically_normal();
    if (line.starts_with(workspace.native() + '/'))
        line.erase(0, workspace.native().size());
    else if (line.starts_with("./"))
        line.erase(0, 1);
    else if (line.starts_with('#'))
        line.insert(0, "\\");
    return std::string(negation) + line;
}

std::string as_gitignore(const std::vector<std::string>& globs, const fs::path& workspace) {
    std::string text;
    for (const std::string& glob : globs) {
        const std::size_t bracket = glob.rfind('[');
        if (bracket != string_view::npos && glob.find(']', bracket) == string_view::npos &&
            (bracket == 0 || glob[bracket - 1] != '\\'))
            throw std::invalid_argument(
                fmt::format("deny: {} would match nothing, since its [ is not closed", glob));
        const auto expanded = support::expand_braces(glob);
        if (!expanded)
            throw std::invalid_argument(
                fmt::format("deny: in {}, {}", glob, expanded.error().message));
        for (const std::string& plain : *expanded)
            text += (text.empty() ? "" : "\n") + as_gitignore_line(plain, workspace);
    }
    return text;
}

/// Whether the line is one of the paths, or begins with one and then `:` or `-NUMBER-`.
bool is_about(string_view line, const std::set<string_view>& paths) {
    const string_view start = line.substr(0, PATH_MAX);
    for (std::size_t at = 0; (at = start.find_first_of(":-", at + 1)) != string_view::npos;) {
        if (!paths.contains(line.substr(0, at)))
            continue;
        const std::size_t end = line.find_first_not_of("0123456789", at + 1);
        if (line[at] == ':' || (end > at + 1 && end != string_view::npos && line[end] == '-'))
            return true;
    }
    return paths.contains(line);
}

} // namespace

path_policy::path_policy(fs::path workspace, std::vector<fs::path> allowed,
                         const std::vector<std::string>& denied)
    : workspace_(std::move(workspace)), allowed_(std::move(allowed)),
      denied_text_(as_gitignore(denied, workspace_)), denied_(denied_text_) {
    allowed_.push_back(workspace_);
}

std::optional<std::string> path_policy::denial_reason(const fs::path& given,
                                                      const fs::path& resolved) const {
    const auto holds_it = [&](const fs::path& folder) {
        return support::is_within(resolved, folder);
    };
    if (std::ranges::none_of(allowed_, holds_it))
        return fmt::format("{} {} outside the workspace {}", given.native(),
                           given == resolved ? "is" : "leads", workspace_.native());
    if (denied_.empty())
        return std::nullopt;
    std::error_code ignored;
    const bool is_folder = fs::is_directory(resolved, ignored);
    const auto is_denied = [&](const fs::path& path) {
        return denied_.covers(support::path_for_rules(path.native(), workspace_.native()),
                              is_folder);
    };
    // `deny` always applies to the resolved path, and to the path as written only if that is inside
    // an allowed folder.
    const fs::path tidy = given.lexically_normal();
    const auto holds_given = [&](const fs::path& folder) {
        return support::is_within(tidy, folder);
    };
    if (is_denied(resolved) || (std::ranges::any_of(allowed_, holds_given) && is_denied(tidy)))
        return fmt::format("{} is on the deny list", given.native());
    return std::nullopt;
}

std::optional<std::string> path_policy::denial_reason_from(string_view path,
                                                           const fs::path& base) const {
    const fs::path given = support::absolute_path(path, base);
    const auto resolved = support::resolve_path(given);
    return resolved ? denial_reason(given, *resolved) : resolved.error().message;
}

std::optional<std::string> filter_listing(string_view content, const json::object& data,
                                          const std::function<bool(string_view)>& is_hidden) {
    std::set<string_view> hidden;
    std::set<string_view> visible;
    for (const json::value& path : data.at("paths").as_array())
        (is_hidden(path.as_string()) ? hidden : visible).emplace(path.as_string());
    if (hidden.empty())
        return std::nullopt;

    std::set<string_view> remarks;
    for (const json::value& remark : array_field(data, "remarks"))
        remarks.emplace(remark.as_string());
    std::string kept;
    for (const string_view line : support::split_lines(content))
        if (!is_about(line, hidden) && (is_about(line, visible) || remarks.contains(line)))
            kept.append(kept.empty() ? "" : "\n").append(line);
    return kept.empty() ? field_or<std::string>(data, "if_empty", "No results.") : kept;
}

} // namespace belay::workspace_guard
