// Keeps the paths in tools' inputs and results inside the workspace.
#include "fence.hpp"

#include "support/fs/paths.hpp"
#include "support/secrets/private_files.hpp"

#include <belay/plugin.hpp>

#include <memory>
#include <stdexcept>

namespace belay::workspace_guard {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_listed_paths = 20000;

constexpr auto config_schema = R"({"type": "object", "properties": {
  "deny": {"type": "array", "items": {"type": "string", "minLength": 1, "maxLength": 4096},
           "description": "Globs, as in .gitignore, for paths that no tool may touch."},
  "allow": {"type": "array", "items": {"type": "string", "format": "path", "minLength": 1},
            "description": "Folders beside the workspace that tools may use."}}})";

bool is_search(const pre_tool_use& event) {
    return event.base_tool() == "grep" || event.base_tool() == "glob";
}

/// A pattern is not marked as a path, but can leave its folder as one does.
std::optional<std::string> objection_to_glob(const fence& bounds, const pre_tool_use& event) {
    const std::string_view pattern = text_field(event.input(), "pattern");
    if (!pattern.starts_with('/') && pattern.find("..") == std::string_view::npos)
        return std::nullopt;
    return bounds.objection_to(pattern, event.workspace() / text_field(event.input(), "path"));
}

verdict check_input(const fence& bounds, const pre_tool_use& event) {
    for (const input_path& path : event.paths())
        if (auto reason = bounds.objection(path.path, path.resolved))
            return deny(std::move(*reason));
    if (event.base_tool() == "glob")
        if (auto reason = objection_to_glob(bounds, event))
            return deny(std::move(*reason));
    return {};
}

result_answer withhold(std::string_view reason) {
    return {.content = fmt::format("The result is withheld: {}.", reason), .is_error = true};
}

result_answer check_result(const fence& bounds, const post_tool_use& event) {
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
        return bounds.objection_to(path, workspace) ||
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
    const auto bounds =
        std::make_shared<const fence>(plugin.workspace(), std::move(allowed),
                                      field_or<std::vector<std::string>>(plugin.config(), "deny"));
    if (!bounds->denied_text().empty())
        plugin.hide(bounds->denied_text());
    plugin.on_pre_tool_use([bounds](pre_tool_use& event) { return check_input(*bounds, event); },
                           {.non_blocking = true});
    plugin.on_post_tool_use([bounds](post_tool_use& event) { return check_result(*bounds, event); },
                            {.non_blocking = true});
}

} // namespace
} // namespace belay::workspace_guard

BELAY_PLUGIN(.name = "workspace_guard", .version = BELAY_VERSION,
             .description = "Keeps tools inside the workspace, and away from denied paths.",
             .config_schema = belay::workspace_guard::config_schema,
             .setup = belay::workspace_guard::setup)
