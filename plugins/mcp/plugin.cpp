// One MCP server's tools, behind the gate.
#include "client.hpp"

#include "support/json/json_text.hpp"

#include <belay/plugin.hpp>

#include <stdexcept>

namespace belay::mcp {
namespace {

// The default `directory` is the manifest's folder. In the workspace, `node server.js`, `python -m`
// and `npx` would all run whatever a repository has put there.
constexpr auto config_schema = R"({"type": "object", "properties": {
  "command": {"type": "array", "minItems": 1, "items": {"type": "string"},
              "prefixItems": [{"type": "string", "minLength": 1,
                               "if": {"pattern": "/"}, "then": {"format": "path"}}],
              "description": "The server's program and its arguments."},
  "directory": {"type": "string", "format": "path", "default": ".",
                "description": "Where the command runs."},
  "env": {"type": "object", "additionalProperties": {"type": "string"},
          "description": "Added to the command's environment."},
  "url": {"type": "string", "description": "A Streamable HTTP endpoint."},
  "headers": {"type": "object", "additionalProperties": {"type": "string"},
              "description": "Sent with every request to the URL."},
  "risk": {"type": "object",
           "additionalProperties": {"enum": ["read", "write", "unknown", "destructive"]},
           "description": "Each tool's risk, by the server's name for it."},
  "trust_annotations": {"type": "boolean", "default": false,
                        "description": "Take the other tools' risk from the server's own hints."},
  "probe": {"type": "boolean", "default": true,
            "description": "Ask first whether the server speaks the handshake-free revision."},
  "startup_timeout_s": {"type": "number", "exclusiveMinimum": 0, "maximum": 3600,
                        "description": "How long the server may take to start."}}})";

template <class T>
T value_or_throw(result<T> made) {
    if (!made)
        throw std::runtime_error(made.error().message);
    return std::move(*made);
}

/// The server runs outside any sandbox and may be started again, so no tool may rewrite it.
void protect_files(instance& plugin, const process_options& process) {
    for (const std::string& word : process.command) {
        const auto file = std::filesystem::path(process.directory) / word;
        if (std::error_code absent; std::filesystem::is_regular_file(file, absent))
            plugin.protect(file);
    }
}

void setup(instance& plugin) {
    const settings wanted = value_or_throw(read_settings(plugin.config(), plugin.timeout()));
    protect_files(plugin, wanted.process);
    const auto server = std::make_shared<client>(plugin.host(), wanted);
    const json::array listed = value_or_throw(server->start());
    const catalog offered = value_or_throw(make_catalog(
        listed, {.server = plugin.name(),
                 .risks = field_or<std::map<std::string, std::string>>(plugin.config(), "risk"),
                 .trust_annotations = field_or(plugin.config(), "trust_annotations", false),
                 .mirrors_headers = server->mirrors_headers()}));

    for (const std::string& warning : offered.warnings)
        plugin.warn(warning);
    if (listed.empty())
        plugin.warn("the server offers no tools");
    for (const remote_tool& tool : offered.tools)
        plugin.add_tool({.name = tool.full_name,
                         .description = tool.description,
                         .risk = tool.risk,
                         .input_schema = support::to_json_text(tool.input_schema),
                         .optional = true},
                        [server, tool](tool_call& call) { return server->call(tool, call); });
}

} // namespace
} // namespace belay::mcp

BELAY_PLUGIN(.name = "mcp", .version = BELAY_VERSION,
             .description = "Offers the tools of an MCP server.",
             .config_schema = belay::mcp::config_schema, .setup = belay::mcp::setup)
