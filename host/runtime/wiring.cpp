#include "runtime/wiring.hpp"

#include "agent/structured_output.hpp"
#include "runtime/tool_patterns.hpp"
#include "schema/pattern.hpp"
#include "support/fs/paths.hpp"
#include "support/text/text.hpp"

#include <algorithm>
#include <ranges>

namespace belay::runtime {
namespace {

/// Forbids unknown keys unless the schema says otherwise, so that a misspelt key is an error.
json::object closed(json::object schema) {
    const bool has_parts =
        std::ranges::any_of(std::array{"$ref", "allOf", "anyOf", "oneOf", "if", "dependentSchemas"},
                            [&](const char* keyword) { return schema.contains(keyword); });
    if (!schema.contains("additionalProperties") && !schema.contains("unevaluatedProperties"))
        schema[has_parts ? "unevaluatedProperties" : "additionalProperties"] = false;
    return schema;
}

json::object with_defaults(json::object config, const json::object& schema) {
    for (const auto& property : object_field(schema, "properties"))
        if (const json::object* rules = property.value().if_object();
            rules && rules->contains("default"))
            config.emplace(property.key(), rules->at("default"));
    return config;
}

/// The alternatives of a matcher such as "bash|grep"; nothing for any other expression.
std::vector<std::string> plain_names_in(std::string_view matcher) {
    std::vector<std::string> names;
    if (matcher.find_first_of("\\^$.?*+()[]{}") == matcher.npos)
        for (const auto name : std::views::split(matcher, '|'))
            names.emplace_back(name.begin(), name.end());
    return names;
}

bool has(const std::vector<std::string>& names, std::string_view name) {
    return std::ranges::find(names, name) != names.end();
}

bool may_be_foreign(const manifest::manifest& described, std::string_view name_or_matcher) {
    return !described.foreign_tools.empty() && name_or_matcher.find("mcp__") != std::string::npos;
}

} // namespace

json::object creation_settings(const manifest::plugin_entry& entry, json::object config,
                               const sandbox::boundaries& limits) {
    const std::vector<std::string> hidden(limits.private_paths.begin(), limits.private_paths.end());
    json::object settings{{"config", std::move(config)},
                          {"workspace", limits.workspace.native()},
                          {"private_paths", json::value_from(hidden)},
                          {"on_failure", entry.ignore_failure ? "ignore" : "block"},
                          {"host_version", BELAY_VERSION}};
    if (entry.timeout)
        settings["timeout_s"] = seconds_in(*entry.timeout);
    return settings;
}

void wiring::report(const std::string& pointer, std::string_view problem) {
    problems_.push_back(fmt::format("{}: {}", manifest_.origin_of(pointer).place, problem));
}

std::optional<json::object> wiring::prepare_config(const manifest::plugin_entry& entry,
                                                   const json::object& config_schema) {
    const auto rules = schema::validator::compile(closed(config_schema));
    if (!rules) {
        report(entry.pointer, fmt::format("the config schema of {} cannot be enforced: {}",
                                          entry.name, rules.error().message));
        return std::nullopt;
    }
    json::value config = with_defaults(entry.config, config_schema);
    const std::string root = entry.pointer + "/config";
    const std::vector<schema::violation> violations = rules->validate(config);
    for (const schema::violation& found : violations)
        report(root + found.pointer,
               fmt::format("in the config of {}: {}", entry.name, found.message));
    if (!violations.empty())
        return std::nullopt;

    for (const std::string& pointer : rules->find_format(config, "tool-pattern"))
        tool_patterns_[root + pointer] = config.at_pointer(pointer).as_string();
    for (const std::string& pointer : rules->find_format(config, "path")) {
        json::error_code always_found;
        json::value& path = *config.find_pointer(pointer, always_found);
        path = support::absolute_path(path.as_string(), manifest_.origin_of(root + pointer).folder)
                   .native();
    }
    return std::move(config.as_object());
}

gate::registry wiring::connect(std::span<const loaded_plugin> plugins) {
    gate::registry offered;
    for (const loaded_plugin& loaded : plugins)
        if (loaded.listing)
            add_tools(offered, loaded);
    knows_all_tools_ = manifest_.has_all_plugins && std::ranges::all_of(plugins, [](auto& loaded) {
                           return loaded.listing.has_value();
                       });

    std::vector<std::string> names = offered.tool_names();
    for (const auto& [pointer, pattern] : tool_patterns_)
        if (const auto matched = check_tool_pattern(pattern, names, manifest_.foreign_tools);
            !matched && knows_all_tools_)
            report(pointer, matched.error().message);
    for (const auto& [name, for_hooks] : manifest_.foreign_tools)
        names.push_back(name);
    for (const auto& [entry, instance, listing, sha256] : plugins) {
        if (!listing)
            continue;
        gate::hook added{instance.get(), {}, entry->ignore_failure};
        if (entry->matcher)
            added.tools = match_tools(*entry, names);
        for (const plugin::listed_hook& listed : listing->hooks) {
            added.listed = listed;
            offered.add_hook(added);
        }
    }
    for (const auto& [name, action] : manifest_.permissions.by_tool)
        if (!may_be_foreign(manifest_, name))
            check_tool_name("/permissions/tools/" + name, name, names);
    return offered;
}

void wiring::add_tools(gate::registry& offered, const loaded_plugin& loaded) {
    const manifest::plugin_entry& entry = *loaded.entry;
    std::vector<std::string> own_names;
    for (const plugin::listed_tool& listed : loaded.listing->tools) {
        own_names.push_back(listed.entry.name);
        if (entry.tools && !has(*entry.tools, listed.entry.name))
            continue;
        const std::string name = entry.tool_prefix + listed.entry.name;
        if (manifest_.output_schema && agent::structured_output::is_closing_tool(name))
            report(entry.pointer,
                   fmt::format("with an output_schema the tool name {} is the host's; "
                               "give {} a `tool_prefix`",
                               name, entry.name));
        else if (const auto added = offered.add_tool(name, *loaded.instance, listed); !added)
            report(entry.pointer, added.error().message);
    }
    for (std::size_t index = 0; entry.tools && index < entry.tools->size(); ++index)
        check_tool_name(fmt::format("{}/tools/{}", entry.pointer, index), (*entry.tools)[index],
                        own_names);
    for (const auto& [name, fields] : entry.offer.value_or(json::object()))
        check_offer(loaded, name, fields, own_names);
}

void wiring::check_offer(const loaded_plugin& loaded, std::string_view name,
                         const json::value& fields, const std::vector<std::string>& own_names) {
    const std::string pointer = fmt::format("{}/offer/{}", loaded.entry->pointer, name);
    check_tool_name(pointer, name, own_names);
    for (const plugin::listed_tool& tool : loaded.listing->tools) {
        if (tool.entry.name != name || !fields.is_array())
            continue;
        for (const json::value& field : fields.get_array())
            if (field.is_string() &&
                !object_field(tool.input_schema, "properties").contains(field.get_string()))
                report(pointer, fmt::format(R"({} has no input field "{}")", name,
                                            field.get_string().c_str()));
    }
}

std::set<std::string, std::less<>> wiring::match_tools(const manifest::plugin_entry& entry,
                                                       const std::vector<std::string>& names) {
    const std::string pointer = entry.pointer + "/matcher";
    const auto matcher =
        schema::pattern::compile(*entry.matcher, schema::pattern::anchoring::whole_text);
    std::set<std::string, std::less<>> matched;
    for (const std::string& name : names) {
        const result<bool> matches = matcher ? matcher->matches(name) : matcher.error();
        if (!matches) {
            report(pointer, matches.error().message);
            return {};
        }
        if (*matches)
            matched.insert(name);
    }

    const std::vector<std::string> plain_names = plain_names_in(*entry.matcher);
    for (const std::string& name : plain_names)
        if (!may_be_foreign(manifest_, name))
            check_tool_name(pointer, name, names);
    if (plain_names.empty() && matched.empty() && knows_all_tools_ &&
        !may_be_foreign(manifest_, *entry.matcher))
        report(pointer, "it matches no loaded tool, and it has to match a tool's whole name");
    return matched;
}

void wiring::check_tool_name(const std::string& pointer, std::string_view name,
                             const std::vector<std::string>& names) {
    if (has(names, name))
        return;
    const std::string nearest = support::nearest_word(name, names);
    if (!nearest.empty() && (knows_all_tools_ || support::edit_distance(name, nearest) <= 2))
        report(pointer, fmt::format(R"(there is no tool "{}"; did you mean "{}"?)", name, nearest));
    else if (knows_all_tools_)
        report(pointer, fmt::format(R"(there is no tool "{}", nor any other)", name));
}

} // namespace belay::runtime
