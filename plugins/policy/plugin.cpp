// Decides on tool calls by rules in the manifest.
#include "rules.hpp"

#include <belay/plugin.hpp>

namespace belay::policy {
namespace {

constexpr auto config_schema = R"({"type": "object", "properties": {
  "rules": {"type": "array", "maxItems": 500, "items": {
    "type": "object", "additionalProperties": false, "required": ["tool"], "properties": {
      "tool": {"type": "string", "format": "tool-pattern", "minLength": 1,
               "description": "A tool's name, in which *, ? and {a,b} are wildcards."},
      "when": {"type": "string", "minLength": 1,
               "description": "A jq expression over the PreToolUse payload."},
      "max_calls": {"type": "integer", "minimum": 0, "maximum": 1000000000,
                    "description": "The decision applies once this many matching calls have run."},
      "decision": {"enum": ["allow", "ask", "deny", "refuse"]},
      "reason": {"type": "string", "minLength": 1}}}}},
  "required": ["rules"]})";

void setup(instance& plugin) {
    const auto rules = std::make_shared<const rule_set>(array_field(plugin.config(), "rules"));
    // A short deadline also bounds the memory that an endless expression can take.
    plugin.on_pre_tool_use([rules](pre_tool_use& event) { return rules->judge(event); },
                           {.timeout = std::chrono::seconds(2)});
}

} // namespace
} // namespace belay::policy

BELAY_PLUGIN(.name = "policy", .version = BELAY_VERSION,
             .description = "Decides on tool calls by rules on their name and input.",
             .config_schema = belay::policy::config_schema, .setup = belay::policy::setup)
