// Runs the command hooks of Claude Code settings files.
#include "bridge.hpp"

#include "support/fs/regular_file.hpp"
#include "support/text/encoding.hpp"

#include <belay/plugin.hpp>

#include <fmt/format.h>

#include <stdexcept>

namespace belay::command_hooks {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_settings_bytes = std::size_t{8} << 20;

constexpr auto config_schema = R"({"type": "object", "required": ["settings"], "properties": {
  "settings": {"type": "array", "items": {"type": "string", "format": "path", "minLength": 1},
               "description": "Claude Code settings files, or a plugin's hooks/hooks.json."}}})";

settings load_settings(instance& plugin) {
    settings loaded;
    for (const std::string& file :
         field_or<std::vector<std::string>>(plugin.config(), "settings")) {
        plugin.protect(file);
        const auto text = support::read_regular_file(file, max_settings_bytes);
        const result<void> readable = text ? support::check_is_utf8(*text) : text.error();
        if (readable)
            loaded.add(file, *text);
        else
            loaded.errors.push_back(
                fmt::format("cannot read {}: {}", file, readable.error().message));
    }
    if (!loaded.errors.empty())
        throw std::invalid_argument(fmt::to_string(fmt::join(loaded.errors, "\n")));
    for (const std::string& warning : loaded.warnings)
        plugin.warn(warning);
    if (loaded.disabled) {
        plugin.host().log(log_level::warning, "disableAllHooks is set, so no script runs");
        loaded.scripts.clear();
    }
    return loaded;
}

/// Scripts run outside the sandbox, so a tool that could change one could do anything.
void protect_scripts(instance& plugin, const settings& loaded) {
    for (const script& listed : loaded.scripts)
        for (const fs::path& file : listed.named_files(plugin.workspace()))
            if (std::error_code absent; fs::is_regular_file(file, absent))
                plugin.protect(file);
}

void setup(instance& plugin) {
    settings loaded = load_settings(plugin);
    protect_scripts(plugin, loaded);
    const auto hooks = std::make_shared<bridge>(plugin, std::move(loaded));

    if (const auto timeout = hooks->timeout_for({"SessionStart", "UserPromptSubmit"}))
        plugin.on_user_prompt_submit(std::bind_front(&bridge::on_prompt, hooks), {timeout});
    if (const auto timeout = hooks->timeout_for({"PreToolUse"}))
        plugin.on_pre_tool_use(std::bind_front(&bridge::before_tool, hooks), {timeout});
    if (const auto timeout = hooks->timeout_for({"PostToolUse", "PostToolUseFailure"}))
        plugin.on_post_tool_use(std::bind_front(&bridge::after_tool, hooks), {timeout});
    if (const auto timeout = hooks->timeout_for({"Stop"}))
        plugin.on_stop(std::bind_front(&bridge::on_stop, hooks), {timeout});
    plugin.observe(std::bind_front(&bridge::observe, hooks),
                   {.timeout = hooks->timeout_for({"SessionStart", "SessionEnd"}),
                    .types = {"session_start", "session_end"}});
}

} // namespace
} // namespace belay::command_hooks

BELAY_PLUGIN(.name = "command_hooks", .version = BELAY_VERSION,
             .description = "Runs the command hooks of Claude Code settings files.",
             .config_schema = belay::command_hooks::config_schema,
             .setup = belay::command_hooks::setup)
