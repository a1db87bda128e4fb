// Runs bash commands in a sandbox.
#include "captured_output.hpp"
#include "report.hpp"

#include <belay/plugin.hpp>

#include <fmt/core.h>

#include <cstdlib>

namespace belay::shell {
namespace {

constexpr std::string_view config_schema = R"({
  "type": "object",
  "properties": {
    "sandbox": {"enum": ["on", "off"], "default": "on",
                "description": "With \"off\", commands have all the user's rights."},
    "network": {"type": "boolean", "default": true},
    "writable": {"type": "array", "items": {"type": "string", "format": "path"},
                 "description": "Folders beside the workspace for commands that are not `read`."},
    "expose": {"type": "array", "items": {"type": "string", "format": "path"},
               "description": "Hidden things to show: a credential folder, a socket or /proc."},
    "env": {"type": "object", "additionalProperties": {"type": "string"},
            "description": "Variables to add to each command's environment."}
  }
})";

constexpr const char* input_schema = R"({
  "type": "object",
  "required": ["command"],
  "additionalProperties": false,
  "properties": {
    "command": {"type": "string", "minLength": 1, "description": "The bash command."},
    "timeout_s": {"type": "number", "exclusiveMinimum": 0, "maximum": 3600,
                  "description": "Seconds until it is killed. Default 120, at most 3600."}
  }
})";

constexpr double default_timeout_s = 120;

/// Past the longest `timeout_s`, so that the answer is ours, with the output so far.
constexpr std::chrono::seconds host_deadline{3610};

/// Linux takes no longer argument.
constexpr std::size_t max_command_bytes = (std::size_t{128} << 10) - 1;

constexpr std::size_t kept_at_each_end = std::size_t{1} << 20;

settings read_settings(const instance& plugin) {
    const json::object& given = plugin.config();
    settings config{.workspace = plugin.workspace(),
                    .sandboxed = text_field(given, "sandbox") != "off",
                    .network = field_or(given, "network", true),
                    .writable = field_or<std::vector<std::string>>(given, "writable"),
                    .expose = field_or<std::vector<std::string>>(given, "expose"),
                    .env = field_or<std::map<std::string, std::string>>(given, "env")};
    const auto own = config.env.find("GIT_CONFIG_COUNT");
    if (const char* count =
            own == config.env.end() ? std::getenv("GIT_CONFIG_COUNT") : own->second.c_str())
        config.git_overrides = static_cast<int>(std::strtol(count, nullptr, 10));
    return config;
}

void check_settings(instance& plugin, const settings& config) {
    if (!config.sandboxed && !config.network)
        throw std::invalid_argument(
            R"("network": false needs the sandbox; remove it, or remove "sandbox": "off")");
    for (const auto& [key, paths] :
         {std::pair("writable", config.writable), {"expose", config.expose}})
        for (const std::string& path : paths)
            if (std::error_code absent; !std::filesystem::exists(path, absent))
                plugin.warn(fmt::format("{} in `{}` has no effect until it exists", path, key));
}

tool_result run_command(tool_call& call, const settings& config) {
    finished_command run{.command = text_field(call.input(), "command"),
                         .admitted = call.risk(),
                         .timeout_s = field_or(call.input(), "timeout_s", default_timeout_s)};
    if (run.command.size() > max_command_bytes)
        return tool_error("The command is longer than 128 KiB. Put long text in a file first.");
    if (run.command.find('\0') != std::string_view::npos)
        return tool_error("The command holds a NUL character, which bash cannot take.");

    using clock = std::chrono::steady_clock;
    const auto deadline = clock::now() + std::chrono::duration<double>(run.timeout_s);
    const stream child = open_process(call.host(), process_for(run.command, run.admitted, config));
    child.end_input();

    captured_output output(kept_at_each_end);
    std::optional<ending> how;
    while (!how) {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - clock::now());
        const auto [kind, bytes] = child.read(left);
        if (kind == stream::part::failed) {
            if (!call.stop_token().stop_requested())
                return tool_error(bytes);
            how = ending::cut_off;
        } else if (kind == stream::part::end) {
            const json::object end = json::parse(bytes).as_object();
            how = end.contains("signal") ? ending::signalled : ending::exited;
            run.number = field_or(end, "signal", field_or(end, "exit_code", 0));
        } else {
            output.append(bytes);
            if (output.size() > max_output_bytes)
                how = ending::flooded;
            else if (clock::now() >= deadline)
                how = ending::timed_out;
        }
    }
    child.close();
    run.how = *how;
    run.output = output.text();
    return report(run, config);
}

void setup(instance& plugin) {
    const settings config = read_settings(plugin);
    check_settings(plugin, config);
    const auto preview = [config](tool_call& call) {
        return preview_of(text_field(call.input(), "command"), call.risk(), config);
    };
    plugin.add_tool(
        {.name = "bash",
         .description = "Run a bash command in the workspace, and get its output. Each call is a "
                        "new shell with no input: cd, variables, files in /tmp and background jobs "
                        "do not last.",
         .risk = risk::unknown,
         .input_schema = input_schema,
         .timeout = host_deadline,
         .preview = preview},
        [config](tool_call& call) { return run_command(call, config); });
}

} // namespace
} // namespace belay::shell

BELAY_PLUGIN(.name = "shell", .version = BELAY_VERSION,
             .description = "Runs bash commands in a sandbox.",
             .config_schema = belay::shell::config_schema, .setup = belay::shell::setup)
