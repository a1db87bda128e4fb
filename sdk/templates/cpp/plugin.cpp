#include <belay/plugin.hpp>

namespace {

// The host checks the manifest's config against this, and fills in the defaults.
constexpr std::string_view config_schema = R"({
    "type": "object",
    "properties": {
        "greeting": {"type": "string", "default": "Hello"},
        "blocked_word": {"type": "string", "minLength": 1, "default": "password"}
    }
})";

// A tool gets only input that fits its schema.
constexpr const char* greet_schema = R"({
    "type": "object",
    "properties": {"name": {"type": "string", "description": "Whom to greet."}},
    "required": ["name"],
    "additionalProperties": false
})";

// Runs once for each manifest entry. Handlers may run side by side, so they capture by value.
void setup(belay::instance& plugin) {
    const auto greeting = belay::field_or<std::string>(plugin.config(), "greeting");
    const auto blocked_word = belay::field_or<std::string>(plugin.config(), "blocked_word");

    plugin.add_tool({.name = "greet",
                     .description = "Greet someone by name.",
                     .risk = belay::risk::read,
                     .input_schema = greet_schema},
                    [greeting](belay::tool_call& call) -> belay::tool_result {
                        const auto name = belay::field_or<std::string>(call.input(), "name");
                        return {.content = greeting + ", " + name + "!"};
                    });

    plugin.on_pre_tool_use(
        [blocked_word](belay::pre_tool_use& event) -> belay::verdict {
            if (belay::json::serialize(event.input()).find(blocked_word) != std::string::npos)
                return belay::deny("the input holds the blocked word");
            return {}; // No opinion.
        },
        {.non_blocking = true});
}

} // namespace

BELAY_PLUGIN(.name = "my_plugin", .version = "0.1.0", .description = "Greets, and blocks a word.",
             .config_schema = config_schema, .setup = setup)
