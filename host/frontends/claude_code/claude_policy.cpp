#include "frontends/claude_code/claude_policy.hpp"

#include "support/claude/tools.hpp"
#include "support/fs/paths.hpp"
#include "support/fs/variable.hpp"

namespace belay::frontends {
namespace {

namespace fs = std::filesystem;

/// The schema asks only for what guards need, since Claude Code's inputs grow with its releases.
plugin::listed_tool listing_of(const std::string& name) {
    plugin::listed_tool listed{.entry = {.name = name}, .input_schema = {{"type", "object"}}};
    const claude::tool* known = claude::find_tool(name);
    if (!known)
        return listed;
    listed.entry.name = known->belay_name;
    listed.risk = known->risk;
    const std::string_view main_field = known->fields.front().belay;
    json::object properties;
    properties[main_field] = json::object{{"type", main_field == "todos" ? "array" : "string"}};
    for (const claude::field& field : known->fields)
        if (field.is_path())
            properties[field.belay] = json::object{{"type", "string"}, {"format", "path"}};
    listed.input_schema["properties"] = std::move(properties);
    if (name != "Monitor") // It can watch a WebSocket in place of a command.
        listed.input_schema["required"].emplace_array().emplace_back(main_field);
    return listed;
}

} // namespace

std::map<std::string, std::string> claude_tool_names() {
    std::map<std::string, std::string> names;
    for (const std::string& name : claude::known_tool_names()) {
        const claude::tool* shared = claude::find_tool(name);
        names.emplace(name, shared ? shared->belay_name : name);
    }
    return names;
}

claude_policy::claude_policy(const runtime::deployment& deployed,
                             std::span<const std::string> tools, const fs::path& project)
    : claude_(std::string(claude::agent_name)), permissions_(deployed.policy().permissions),
      boundaries_(deployed.policy().boundaries), secrets_(deployed.policy().secrets) {
    std::map<std::string, std::string> belay_names;
    for (const std::string& given : std::set<std::string>(tools.begin(), tools.end())) {
        const claude::tool* by_belay_name = claude::find_belay_tool(given);
        const std::string name(by_belay_name ? by_belay_name->name : given);
        plugin::listed_tool listed = listing_of(name);
        const std::string ours = listed.entry.name;
        if (listed.risk == risk::write)
            protect_settings(project);
        offered_.add_external_tool(claude_, std::move(listed));
        // The manifest's permission for Bash also applies to Monitor. The strictest entry wins.
        const claude::tool* primary = claude::find_belay_tool(ours);
        for (const std::string& alias : {name, primary ? std::string(primary->name) : name}) {
            belay_names[alias] = ours;
            if (const auto entry = permissions_.by_tool.find(alias);
                entry != permissions_.by_tool.end())
                permissions_.by_tool[ours] = std::max(permissions_.by_tool[ours], entry->second);
        }
    }

    for (const std::vector<gate::hook>& chain : deployed.policy().offered.chains()) {
        for (gate::hook hook : chain) {
            for (const auto& [theirs, ours] : belay_names)
                if (hook.tools && hook.tools->contains(theirs))
                    hook.tools->insert(ours);
            offered_.add_hook(std::move(hook));
        }
    }
}

void claude_policy::protect_settings(const fs::path& project) {
    const std::string_view users = support::variable("CLAUDE_CONFIG_DIR", "~/.claude");
    const fs::path& workspace = boundaries_.workspace;
    for (const fs::path& folder :
         {workspace / project / ".claude", support::absolute_path(users, workspace)})
        for (const char* name : {"settings.json", "settings.local.json"})
            if (const auto file = support::resolve_path(folder / name))
                boundaries_.protected_paths.push_back(*file);
}

} // namespace belay::frontends
