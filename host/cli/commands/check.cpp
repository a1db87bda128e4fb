#include "cli/front_end.hpp"
#include "frontends/claude_code/claude_policy.hpp"
#include "runtime/provenance.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace belay::cli {
namespace {

struct check_options : common_options {
    bool strict = false;
    bool for_hook = false;
};

json::array describe_tools(const gate::policy& rules) {
    json::array tools;
    for (const gate::tool& offered : rules.offered.tools()) {
        const risk own = offered.listed.risk;
        const gate::ruling unhooked = gate::rule(offered.name, own, {}, rules.permissions);
        tools.emplace_back(json::object{{"name", offered.name},
                                        {"risk", name_of(own)},
                                        {"permission", name_of(unhooked.decision)},
                                        {"plugin", offered.owner->name()},
                                        {"description", offered.listed.description},
                                        {"input_schema", offered.listed.input_schema}});
    }
    return tools;
}

json::array describe_hooks(const gate::registry& offered) {
    json::array hooks;
    for (const std::vector<gate::hook>& chain : offered.chains()) {
        for (const gate::hook& hook : chain) {
            json::object described{{"event", hook.listed.entry.name},
                                   {"plugin", hook.name()},
                                   {"on_failure", hook.ignore_failure ? "ignore" : "block"}};
            if (hook.tools)
                described["tools"] = json::array(hook.tools->begin(), hook.tools->end());
            hooks.emplace_back(std::move(described));
        }
    }
    return hooks;
}

json::value describe(const runtime::deployment& deployed) {
    const manifest::manifest& described = deployed.manifest();
    json::array models;
    for (const manifest::model_entry& model : described.models)
        models.emplace_back(model.is_none() ? model.provider : model.provider + '/' + model.model);
    json::array plugins;
    for (const runtime::loaded_plugin& loaded : deployed.plugins()) {
        json::object plugin{{"name", loaded.entry->name},
                            {"description", loaded.instance->description().summary},
                            {"library", loaded.entry->library.native()},
                            {"warnings", json::value_from(loaded.listing->warnings)}};
        const json::object provenance = runtime::provenance_of(loaded);
        plugin.insert(provenance.begin(), provenance.end());
        plugins.emplace_back(std::move(plugin));
    }
    json::array warnings;
    for (const runtime::loaded_plugin& loaded : deployed.plugins())
        for (const std::string& warning : loaded.listing->warnings)
            warnings.emplace_back(fmt::format("{}: {}", loaded.entry->name, warning));
    json::value whole = json::object{{"host_version", runtime::host_version()},
                                     {"manifest", described.files.front().native()},
                                     {"workspace", described.workspace.native()},
                                     {"models", std::move(models)},
                                     {"plugins", std::move(plugins)},
                                     {"warnings", std::move(warnings)},
                                     {"tools", describe_tools(deployed.policy())},
                                     {"hooks", describe_hooks(deployed.policy().offered)}};
    deployed.policy().secrets.apply(whole);
    return whole;
}

std::string chain_of(const json::array& hooks, std::string_view event) {
    std::vector<std::string> chain;
    for (const json::value& item : hooks) {
        const json::object& hook = item.as_object();
        if (text_field(hook, "event") != event)
            continue;
        std::string& link = chain.emplace_back(text_field(hook, "plugin"));
        if (hook.contains("tools"))
            link += fmt::format(" ({})",
                                fmt::join(field_or<std::vector<std::string>>(hook, "tools"), ", "));
        if (text_field(hook, "on_failure") == "ignore")
            link += " (failures ignored)";
    }
    return chain.empty() ? "none" : fmt::to_string(fmt::join(chain, " → "));
}

void show(console& screen, const json::object& whole) {
    const auto put = [&screen](std::string_view line) {
        screen.put_text(support::printable_line(line));
    };
    const auto models = field_or<std::vector<std::string>>(whole, "models");
    put(fmt::format("Belay      {}", text_field(whole, "host_version")));
    put(fmt::format("Manifest   {}", text_field(whole, "manifest")));
    put(fmt::format("Workspace  {}", text_field(whole, "workspace")));
    put(fmt::format("Models     {}{}", fmt::join(models, " → "), models.empty() ? "none" : ""));

    constexpr std::string_view plugin_row = "{:<24} {:<12} {:<11} {:<8} {}";
    put("");
    put(fmt::format(plugin_row, "Plugin", "Version", "Isolation", "Sandbox", "SHA-256"));
    for (const json::value& item : array_field(whole, "plugins")) {
        const json::object& plugin = item.as_object();
        put(fmt::format(plugin_row, text_field(plugin, "name"), text_field(plugin, "version"),
                        text_field(plugin, "isolation"),
                        plugin.at("sandbox").is_null() ? "no" : "yes",
                        field_or<std::string>(plugin, "sha256", "(bundled)")));
    }

    std::size_t name_width = 24;
    for (const json::value& item : array_field(whole, "tools"))
        name_width = std::max(name_width, text_field(item.as_object(), "name").size());
    constexpr std::string_view tool_row = "{:<{}} {:<12} {:<11} {}";
    put("");
    put(fmt::format(tool_row, "Tool", name_width, "Risk", "Permission", "Plugin"));
    for (const json::value& item : array_field(whole, "tools")) {
        const json::object& tool = item.as_object();
        put(fmt::format(tool_row, text_field(tool, "name"), name_width, text_field(tool, "risk"),
                        text_field(tool, "permission"), text_field(tool, "plugin")));
    }

    put("");
    put(fmt::format("{:<24} {}", "Hook", "Chain"));
    for (const std::string_view event : gate::hook_event_names)
        put(fmt::format("{:<24} {}", event, chain_of(array_field(whole, "hooks"), event)));

    const auto warnings = field_or<std::vector<std::string>>(whole, "warnings");
    if (!warnings.empty())
        screen.put_text("\nWarnings");
    for (const std::string& warning : warnings)
        put(warning);
}

task<int> print_deployment(front_end& front, const check_options& options) {
    // A model that is not usable is only a warning: the policy can be checked without it.
    if (const auto connected = front.deployment.connect_models();
        !connected && !front.deployment.manifest().models.empty())
        front.deployment.warn(connected.error().message);

    const json::value whole = describe(front.deployment);
    if (front.options.json)
        front.screen.put_json(support::to_json_text(whole));
    else
        show(front.screen, whole.as_object());

    const std::size_t warnings = array_field(whole.as_object(), "warnings").size();
    if (!options.strict || warnings == 0)
        co_return exit_code::success;
    print_error(fmt::format("--strict fails on {}", support::count_of(warnings, "warning")));
    co_return exit_code::usage;
}

} // namespace

command check_command() {
    const auto given = std::make_shared<check_options>();
    return {
        "check", "Load everything, and list the tools and the hook chain",
        given->after({{"--strict", "", "Exit 2 if a plugin warns of its config", &given->strict},
                      {"--hook", "", "Accept the names of Claude Code's tools, as `hook` does",
                       &given->for_hook}}),
        [given] {
            if (given->for_hook)
                given->selection.foreign_tools = frontends::claude_tool_names();
            return with_deployment(
                *given, [given](front_end& front) { return print_deployment(front, *given); });
        }};
}

} // namespace belay::cli
