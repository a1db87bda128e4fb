// Decides on tool calls by rules in the manifest.
#include "rules.hpp"

namespace belay::policy {
namespace {

struct settings {
    std::vector<rule_config> rules;
};
BELAY_DESCRIBE(settings, (rules, .required = true, .max_size = 500))

void setup(instance& plugin) {
    const auto rules = std::make_shared<const rule_set>(parse<settings>(plugin.config()).rules);
    // A short deadline also bounds the memory that an endless expression can take.
    plugin.on_pre_tool_use([rules](pre_tool_use& event) { return rules->judge(event); },
                           {.timeout = std::chrono::seconds(2)});
}

} // namespace
} // namespace belay::policy

BELAY_PLUGIN(.name = "policy", .version = BELAY_VERSION,
             .description = "Decides on tool calls by rules on their name and input.",
             .config_schema = belay::schema_of<belay::policy::settings>(),
             .setup = belay::policy::setup)
