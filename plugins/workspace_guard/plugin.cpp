// Keeps the paths in tools' inputs and results inside the workspace.
#include "path_policy.hpp"

#include "support/claude/tools.hpp"
#include "support/fs/paths.hpp"
#include "support/secrets/private_search.hpp"

#include <belay/plugin.hpp>

#include <algorithm>
#include <memory>
#include <ranges>
#include <stdexcept>

namespace belay::workspace_guard {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_listed_paths = 20000;

/// In the session's state, once Claude Code has sent a search's result to be filtered.
constexpr std::string_view sees_results_key = "sees_results";

constexpr auto config_schema = R"({"type": "object", "properties": {
  "deny": {"type": "array", "items": {"type": "string", "minLength": 1, "maxLength": 4096},
           "description": "Globs, as in .gitignore, for paths that no tool may touch."},
  "allow": {"type": "array", "items": {"type": "string", "format": "path", "minLength": 1},
            "description": "Folders beside the workspace that tools may use."}}})";

bool is_search(const pre_tool_use& event) {
    return event.base_tool() == "grep" || event.base_tool() == "glob";
}

/// A glob is not marked as a path in the schema, but can escape its folder in the same way.
std::optional<std::string> check_glob(const path_policy& policy, const pre_tool_use& event) {
    const std::string_view pattern = text_field(event.input(), "pattern");
    if (!pattern.starts_with('/') && pattern.find("..") == std::string_view::npos)
        return std::nullopt;
    return policy.denial_reason_from(pattern,
                                     event.workspace() / text_field(event.input(), "path"));
}

/// Whether the glob spells out a credential file, as `**/.env*` does, or hidden files.
bool names_private_files(std::string glob, const fs::path& folder,
                         const support::private_files& files) {
    const auto in_folder = [&](const fs::path& path) {
        return (folder / path.relative_path()).lexically_normal().string();
    };
    std::string shortest = glob;
    std::erase(shortest, '*');
    std::ranges::replace(glob, '*', 'x'); // A rule for dot files does not hide `*.js`.
    return files.is_credential(in_folder(shortest), false) ||
           (files.is_hidden(in_folder(shortest), false) && files.is_hidden(in_folder(glob), false));
}

/// Claude Code takes several globs, with spaces or commas between them.
std::vector<std::string> split_globs(std::vector<std::string> texts) {
    std::vector<std::string> globs;
    for (std::string& text : texts) {
        std::ranges::replace(text, ',', ' ');
        for (const auto part : std::views::split(text, ' '))
            if (!part.empty())
                globs.emplace_back(part.begin(), part.end());
    }
    return globs;
}

bool is_claude_grep(const pre_tool_use& event) {
    return event.plugin() == claude::agent_name && event.base_tool() == "grep";
}

/// A search's `glob` can name a private file as a path does. What a wider search finds in such a
/// file is dropped from the result, but Claude Code may not be set up to send results here.
verdict check_grep(const pre_tool_use& event) {
    const auto expanded = support::expand_braces(text_field(event.input(), "glob"));
    if (!expanded)
        return deny("glob: " + expanded.error().message);
    const support::private_files private_files(event.workspace(), event.hidden());
    const fs::path folder =
        support::absolute_path(text_field(event.input(), "path"), event.workspace());
    support::search_scope scope{.dot_files = true, .base = std::string(event.workspace())};
    for (const std::string& glob : split_globs(*expanded)) {
        if (!glob.starts_with('!') && names_private_files(glob, folder, private_files))
            return deny(fmt::format("the glob {} names private files", glob));
        scope.add_ripgrep_glob(glob);
    }
    if (!is_claude_grep(event) || field_or(event.input(), "files_only", false) ||
        event.state().contains(sees_results_key))
        return {};
    const std::string found = support::find_private_file(folder, scope, private_files);
    if (found.empty())
        return {};
    return {.decision = decision::ask,
            .reason = fmt::format("the search reaches {}, which is private; narrow its path or "
                                  "glob. It is safe if `belay hook` also runs on PostToolUse, "
                                  "which drops that file's lines",
                                  found)};
}

verdict check_input(const path_policy& policy, const pre_tool_use& event) {
    for (const input_path& path : event.paths())
        if (auto reason = policy.denial_reason(path.path, path.resolved))
            return deny(std::move(*reason));
    if (event.base_tool() == "glob")
        if (auto reason = check_glob(policy, event))
            return deny(std::move(*reason));
    if (event.base_tool() == "grep" && (event.input().contains("glob") || is_claude_grep(event)))
        return check_grep(event);
    return {};
}

result_answer withhold(std::string_view reason) {
    return {.content = fmt::format("The result is withheld: {}.", reason), .is_error = true};
}

result_answer check_result(const path_policy& policy, post_tool_use& event) {
    if (is_claude_grep(event) && !event.state().contains(sees_results_key))
        event.update_state(sees_results_key, true);
    const json::value* paths = event.data().if_contains("paths");
    if (!paths || !paths->is_array()) {
        if (is_search(event) && !event.is_error())
            return withhold("the tool does not say in `data.paths` which files it names");
        return {};
    }
    if (paths->get_array().size() > max_listed_paths)
        return withhold(fmt::format("it names more than {} files", max_listed_paths));
    const fs::path workspace = event.workspace();
    const support::private_files private_files(workspace, event.hidden());
    const auto is_hidden = [&](std::string_view path) {
        return policy.denial_reason_from(path, workspace) ||
               private_files.covers(support::absolute_path(path, workspace).native(), false);
    };
    return {.content = filter_listing(event.content(), event.data(), is_hidden)};
}

void setup(instance& plugin) {
    std::vector<fs::path> allowed;
    for (const std::string& folder : field_or<std::vector<std::string>>(plugin.config(), "allow")) {
        const auto resolved = support::resolve_path(folder);
        if (!resolved)
            throw std::invalid_argument("allow: " + resolved.error().message);
        allowed.push_back(*resolved);
    }
    const auto policy = std::make_shared<const path_policy>(
        plugin.workspace(), std::move(allowed),
        field_or<std::vector<std::string>>(plugin.config(), "deny"));
    if (!policy->denied_text().empty())
        plugin.hide(policy->denied_text());
    plugin.on_pre_tool_use([policy](pre_tool_use& event) { return check_input(*policy, event); },
                           {.non_blocking = true});
    plugin.on_post_tool_use([policy](post_tool_use& event) { return check_result(*policy, event); },
                            {.non_blocking = true});
}

} // namespace
} // namespace belay::workspace_guard

BELAY_PLUGIN(.name = "workspace_guard", .version = BELAY_VERSION,
             .description = "Keeps tools inside the workspace, and away from denied paths.",
             .config_schema = belay::workspace_guard::config_schema,
             .setup = belay::workspace_guard::setup)
