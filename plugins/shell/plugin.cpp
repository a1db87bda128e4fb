// Runs bash commands in a sandbox.
#include "background_jobs.hpp"
#include "environment.hpp"
#include "live_output.hpp"

#include <belay/plugin.hpp>

#include <fmt/core.h>

namespace belay::shell {
namespace {

constexpr std::string_view config_schema = R"({
  "type": "object",
  "properties": {
    "sandbox": {"enum": ["on", "off"], "default": "on",
                "description": "With \"off\", commands have all the user's rights."},
    "network": {"type": "boolean",
                "description": "Every command has it, or none. By default, those that are approved."},
    "writable": {"type": "array", "items": {"type": "string", "format": "path"},
                 "description": "Folders beside the workspace for commands that are not `read`."},
    "expose": {"type": "array", "items": {"type": "string", "format": "path"},
               "description": "Hidden things to show: a folder, a socket or /proc."},
    "inherit": {"type": "array", "items": {"type": "string", "minLength": 1},
                "description": "More of Belay's variables to pass on. `*` stands for any text."},
    "env": {"type": "object", "additionalProperties": {"type": "string"},
            "description": "Variables to add to each command's environment."}
  }
})";

constexpr const char* bash_schema = R"({
  "type": "object",
  "required": ["command"],
  "additionalProperties": false,
  "properties": {
    "command": {"type": "string", "minLength": 1, "description": "The bash command."},
    "description": {"type": "string", "description": "Optional. It has no effect."},
    "timeout_s": {"type": "number", "exclusiveMinimum": 0, "maximum": 3600,
                  "description": "Seconds until it is killed. Default 120, at most 3600."},
    "run_in_background": {"type": "boolean",
                          "description": "For a server: keep it running after this call."}
  }
})";

constexpr const char* job_schema = R"({
  "type": "object",
  "required": ["job"],
  "additionalProperties": false,
  "properties": {
    "job": {"type": "integer", "minimum": 1, "maximum": 1000000, "description": "The job's number."},
    "stop": {"type": "boolean", "description": "Kill the job."}
  }
})";

constexpr double default_timeout_s = 120;

/// Longer than the largest `timeout_s`, so that the plugin times out first and can return the
/// output so far.
constexpr std::chrono::seconds host_deadline{3610};

/// A command that ends sooner shows no progress.
constexpr std::chrono::milliseconds progress_interval{500};

/// Linux's limit on the length of one argument.
constexpr std::size_t max_command_bytes = (std::size_t{128} << 10) - 1;

settings read_settings(const instance& plugin) {
    using texts = std::vector<std::string>;
    const json::object& given = plugin.config();
    settings config{.workspace = plugin.workspace(),
                    .sandboxed = text_field(given, "sandbox") != "off",
                    .writable = field_or<texts>(given, "writable"),
                    .expose = field_or<texts>(given, "expose"),
                    .env = field_or<variables>(given, "env"),
                    .inherited = inherited_variables(field_or<texts>(given, "inherit")),
                    .cache = cache_folder_of(plugin.workspace())};
    if (given.contains("network"))
        config.network = given.at("network").as_bool();
    return config;
}

void check_settings(instance& plugin, const settings& config) {
    if (!config.sandboxed && config.network == false)
        throw std::invalid_argument(
            R"("network": false needs the sandbox; remove it, or remove "sandbox": "off")");
    for (const auto& [key, paths] :
         {std::pair("writable", config.writable), {"expose", config.expose}})
        for (const std::string& path : paths)
            if (std::error_code absent; !std::filesystem::exists(path, absent))
                plugin.warn(fmt::format("{} in `{}` has no effect until it exists", path, key));
}

admitted_command command_of(const tool_call& call, const settings& config) {
    return {std::string(text_field(call.input(), "command")), call.risk(),
            config.network.value_or(call.may_use_network())};
}

bool wants_background(const tool_call& call) {
    return field_or(call.input(), "run_in_background", false);
}

tool_result run_in_foreground(const tool_call& call, const settings& config) {
    using clock = std::chrono::steady_clock;
    using std::chrono::milliseconds;
    const double timeout_s = field_or(call.input(), "timeout_s", default_timeout_s);
    const clock::time_point deadline =
        clock::now() + std::chrono::ceil<milliseconds>(std::chrono::duration<double>(timeout_s));
    clock::time_point next_progress = clock::now() + progress_interval;

    running_command command(call.host(), command_of(call, config), config);
    live_output live;
    while (!command.has_ended()) {
        const stream::chunk chunk = command.next_chunk(
            std::chrono::ceil<milliseconds>(std::min(deadline, next_progress) - clock::now()));
        if (chunk.kind == stream::part::failed && call.stop_token().stop_requested())
            command.end(ending::cut_off);
        command.accept(chunk);
        if (chunk.kind == stream::part::data)
            live.append(chunk.bytes);

        if (command.unreported_bytes() > max_output_bytes) {
            command.end(ending::overflowed);
        } else if (clock::now() >= deadline) {
            command.end(ending::timed_out);
        } else if (clock::now() >= next_progress) {
            if (const std::string lines = live.take(); !lines.empty())
                call.host().progress(lines);
            next_progress = clock::now() + progress_interval;
        }
    }
    command_state state = command.take_state();
    state.timeout_s = timeout_s;
    return report(state, config);
}

tool_result run_bash(const tool_call& call, const settings& config, background_jobs& jobs) {
    const std::string_view text = text_field(call.input(), "command");
    if (text.size() > max_command_bytes)
        return tool_error("The command is longer than 128 KiB. Put long text in a file first.");
    if (text.find('\0') != std::string_view::npos)
        return tool_error("The command holds a NUL character, which bash cannot take.");
    return wants_background(call)
               ? jobs.start(call.session_id(), command_of(call, config), call.stop_token())
               : run_in_foreground(call, config);
}

void setup(instance& plugin) {
    const settings config = read_settings(plugin);
    check_settings(plugin, config);
    const auto jobs = std::make_shared<background_jobs>(plugin.host(), config);
    const auto preview = [config](tool_call& call) {
        return preview_of(command_of(call, config), wants_background(call), config);
    };
    plugin.add_tool({.name = "bash",
                     .description =
                         "Run a bash command in the workspace, and get its output. Each call is a "
                         "new shell with no input: cd, variables, files in /tmp and what & starts "
                         "do not last.",
                     .risk = risk::unknown,
                     .input_schema = bash_schema,
                     .timeout = host_deadline,
                     .preview = preview,
                     .network_configured = config.network.has_value()},
                    [config, jobs](tool_call& call) { return run_bash(call, config, *jobs); });
    plugin.add_tool({.name = "bash_job",
                     .description = "Get the new output of a background job, or stop it.",
                     .risk = risk::read,
                     .input_schema = job_schema},
                    [jobs](tool_call& call) {
                        return jobs->check(call.session_id(),
                                           field_or<std::int64_t>(call.input(), "job"),
                                           field_or(call.input(), "stop", false));
                    });
    plugin.observe([jobs](on_event& event) { jobs->end_session(event.session_id()); },
                   {.types = {"session_end"}});
}

} // namespace
} // namespace belay::shell

BELAY_PLUGIN(.name = "shell", .version = BELAY_VERSION,
             .description = "Runs bash commands in a sandbox.",
             .config_schema = belay::shell::config_schema, .setup = belay::shell::setup)
