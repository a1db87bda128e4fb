// Rates `bash` commands before they run, and labels the commands in a structured answer.
#include "inspect/private_reads.hpp"
#include "inspect/project_code.hpp"
#include "policy/guard.hpp"

#include "support/claude/tools.hpp"
#include "support/fs/paths.hpp"
#include "support/fs/variable.hpp"
#include "support/secrets/private_files.hpp"

#include <belay/plugin.hpp>

#include <filesystem>
#include <stdexcept>

namespace belay::shell_guard {
namespace {

constexpr std::string_view config_schema = R"({
  "type": "object",
  "properties": {
    "allow": {"type": "array", "items": {"type": "string"},
              "description": "Commands that need no approval, such as \"make test\"."},
    "ask": {"type": "array", "items": {"type": "string"},
            "description": "Commands that always need approval."},
    "deny": {"type": "array", "items": {"type": "string"},
             "description": "Commands that never run, such as \"git push *\"."},
    "approve_named_files": {"type": "boolean",
                            "description": "A person may approve removing or restoring named files in the workspace."},
    "programs": {"type": "object", "description": "What further programs and verbs do."}
  }
})";

/// The hook runs on the event loop, so a folder with more entries than this is not read in full,
/// and is assumed to hold a name that begins with a dash.
constexpr int max_listed_entries = 2000;

bool may_hold_dashed_name(const std::filesystem::path& folder) {
    std::error_code error;
    int count = 0;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error))
        if (++count > max_listed_entries || entry->path().filename().native().starts_with('-'))
            return true;
    return error && error != std::errc::no_such_file_or_directory;
}

path_kind kind_of(const std::string& path, const std::filesystem::path& start,
                  const std::filesystem::path& workspace) {
    const std::filesystem::path given = support::absolute_path(path, start);
    const auto resolved = support::resolve_path(given);
    const auto folder = support::resolve_path(given.parent_path());
    if (!path.empty() && resolved && *resolved == workspace)
        return path_kind::workspace;
    if (path.empty() || !resolved || !folder || !support::is_within(*folder, workspace))
        return path_kind::outside_workspace;
    std::error_code absent;
    if (std::filesystem::is_directory(given, absent))
        return path_kind::folder;
    return exists(symlink_status(given, absent)) ? path_kind::file : path_kind::absent;
}

/// What the guard knows of the machine from its start.
struct machine {
    std::vector<std::filesystem::path> private_paths;
    project_code_check project_code;
};

verdict judge_call(const guard& rules, const machine& here, const pre_tool_use& call) {
    if (call.base_tool() != "bash")
        return {};
    const json::value* command = call.input().if_contains("command");
    if (!command || !command->is_string())
        return {.risk = risk::unknown, .reason = "The call has no `command` to check."};

    const std::filesystem::path workspace = call.workspace();
    const support::private_files private_files(workspace, call.hidden());
    // Belay's own shell has a sandbox that hides private files. Claude Code's has none, and its
    // process does nothing else, so the search of the disk holds up no other session.
    const bool is_claudes = call.plugin() == claude::agent_name;
    const std::filesystem::path start =
        support::absolute_path(is_claudes ? text_field(call.input(), "cwd") : "", workspace);
    const auto is_private = [&](const std::string& given) {
        const auto path = support::absolute_path(given, start).lexically_normal();
        const auto holds_it = [&](const std::filesystem::path& folder) {
            return path.native().starts_with(folder.native()) && support::is_within(path, folder);
        };
        return private_files.is_hidden(path.native(), false) ||
               std::ranges::any_of(here.private_paths, holds_it);
    };
    const auto is_plain_npm_config = [&](const std::string& given) {
        return kind_of(given, start, workspace) == path_kind::file &&
               !private_files.is_credential(support::absolute_path(given, start).native(), false);
    };
    const auto inspect = [&](std::vector<part>& parts) {
        const working_folders folders(start, command->get_string(), parts);
        const bool shows_private_file =
            is_claudes &&
            rate_private_reads(parts, folders, {workspace, private_files, here.private_paths});
        for (part& each : parts)
            each.rating.raise(here.project_code.rate(each, folders));
        return shows_private_file;
    };
    verdict answer = rules.judge(
        command->get_string(),
        {[&](const std::string& folder) { return may_hold_dashed_name(start / folder); },
         [&](const std::string& path) { return kind_of(path, start, workspace); }, is_private,
         is_plain_npm_config, inspect});
    // PowerShell may read a line differently from bash, so a harmless rating cannot be trusted. A
    // destructive one is kept.
    if (text_field(call.input(), "shell") == "powershell" && answer.risk <= risk::unknown &&
        answer.decision <= decision::allow)
        return {.risk = risk::unknown, .reason = "Only bash's syntax can be checked."};
    return answer;
}

stop_answer label_output(const guard& rules, const stop& call) {
    json::value output = call.output();

    if (call.outcome() != "answer" || !rules.label(output, call.output_schema()))
        return {};
    return {.output = std::move(output)};
}

void setup(instance& plugin) {
    result<guard> made = guard::create(plugin.config());
    if (!made)
        throw std::invalid_argument(made.error().message);
    const auto rules = std::make_shared<const guard>(std::move(*made));
    const machine here{plugin.private_paths(), {plugin.workspace(), support::variable("PATH")}};
    plugin.on_pre_tool_use(
        [rules, here](pre_tool_use& call) { return judge_call(*rules, here, call); },
        {.non_blocking = true});
    plugin.on_stop([rules](stop& call) { return label_output(*rules, call); },
                   {.non_blocking = true});
}

} // namespace
} // namespace belay::shell_guard

BELAY_PLUGIN(.name = "shell_guard", .version = BELAY_VERSION,
             .description = "Rates shell commands by what they can do.",
             .config_schema = belay::shell_guard::config_schema, .setup = belay::shell_guard::setup)
