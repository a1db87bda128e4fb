// Offers as many tools as its config says, each with a schema of the usual size.
#include <belay/plugin.hpp>

namespace {

constexpr auto input_schema = R"({"type": "object", "required": ["key"], "properties": {
  "key": {"type": "string", "pattern": "^[A-Z]+-[0-9]+$", "description": "The record's key."},
  "fields": {"type": "array", "items": {"type": "string"}, "description": "The fields to give."},
  "limit": {"type": "integer", "minimum": 1, "description": "The most rows to give."}}})";

void setup(belay::instance& plugin) {
    for (int index = 0; index < belay::field_or(plugin.config(), "count", 0); ++index)
        plugin.add_tool({.name = "lookup_" + std::to_string(index),
                         .description = "Looks a record up by its key, and gives its fields.",
                         .risk = belay::risk::read,
                         .input_schema = input_schema},
                        [](belay::tool_call&) { return belay::tool_result{"No such record."}; });
}

} // namespace

BELAY_PLUGIN(.name = "many_tools", .version = "1.0.0", .description = "Offers many tools.",
             .config_schema = R"({"type": "object", "properties": {"count": {"type": "integer"}}})",
             .setup = setup)
