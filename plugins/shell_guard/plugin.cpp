// Rates `bash` commands before they run, and labels the commands in a structured answer.
#include "policy/guard.hpp"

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
    "programs": {"type": "object", "description": "What further programs and verbs do."}
  }
})";

/// The hook runs on the event loop, so a folder with more entries than this counts as doubt.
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

verdict judge_call(const guard& rules, const pre_tool_use& call) {
    if (call.base_tool() != "bash")
        return {};
    const json::value* command = call.input().if_contains("command");
    if (!command || !command->is_string())
        return {.risk = risk::unknown, .reason = "The call has no `command` to check."};
    return rules.judge(command->get_string(), [&](const std::string& folder) {
        return may_hold_dashed_name(call.workspace() / folder);
    });
}

stop_answer label_output(const guard& rules, const stop& call) {
    json::value output = call.output();
    const json::value* schema = call.payload().if_contains("output_schema");
    if (call.outcome() != "answer" || !rules.label(output, schema ? *schema : json::value()))
        return {};
    return {.output = std::move(output)};
}

void setup(instance& plugin) {
    result<guard> made = guard::create(plugin.config());
    if (!made)
        throw std::invalid_argument(made.error().message);
    const auto rules = std::make_shared<const guard>(std::move(*made));
    plugin.on_pre_tool_use([rules](pre_tool_use& call) { return judge_call(*rules, call); },
                           {.non_blocking = true});
    plugin.on_stop([rules](stop& call) { return label_output(*rules, call); },
                   {.non_blocking = true});
}

} // namespace
} // namespace belay::shell_guard

BELAY_PLUGIN(.name = "shell_guard", .version = BELAY_VERSION,
             .description = "Rates shell commands by what they can do.",
             .config_schema = belay::shell_guard::config_schema, .setup = belay::shell_guard::setup)
