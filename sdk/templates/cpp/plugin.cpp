#include <belay/typed.hpp>

namespace {

// The host checks the manifest's config against this struct's schema.
struct settings {
    std::string greeting = "Hello";
    std::string blocked_word = "password";
};
BELAY_DESCRIBE(settings, (greeting), (blocked_word, .min_size = 1))

// A tool gets only input that fits its struct. The model reads the descriptions.
struct greet_input {
    std::string name;
};
BELAY_DESCRIBE(greet_input, (name, .description = "Whom to greet.", .required = true))

// Runs once for each manifest entry. Handlers may run in parallel, so they capture by value.
void setup(belay::instance& plugin) {
    const auto config = belay::parse<settings>(plugin.config());

    belay::add_tool<greet_input>(
        plugin,
        {.name = "greet", .description = "Greet someone by name.", .risk = belay::risk::read},
        [config](const greet_input& input) -> belay::tool_result {
            return {.content = config.greeting + ", " + input.name + "!"};
        });

    plugin.on_pre_tool_use(
        [config](belay::pre_tool_use& event) -> belay::verdict {
            const std::string input = belay::json::serialize(event.input());
            if (input.find(config.blocked_word) != std::string::npos)
                return belay::deny("the input holds the blocked word");
            return {}; // No opinion.
        },
        {.non_blocking = true});
}

} // namespace

BELAY_PLUGIN(.name = "my_plugin", .version = "0.1.0", .description = "Greets, and blocks a word.",
             .config_schema = belay::schema_of<settings>(), .setup = setup)
