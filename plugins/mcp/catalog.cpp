#include "catalog.hpp"

#include "support/text/text.hpp"
#include "support/wire/mcp_wire.hpp"

#include <boost/crc.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace belay::mcp {
namespace {

constexpr std::size_t max_name_size = 64;
constexpr std::size_t max_server_part = 24;

std::string full_name(std::string_view server, std::string_view tool) {
    return fmt::format("mcp__{}__{}", server, tool);
}

std::string sanitized(std::string name) {
    const auto is_invalid = [](unsigned char letter) {
        return !std::isalnum(letter) && letter != '-';
    };
    std::ranges::replace_if(name, is_invalid, '_');
    return name;
}

std::string with_checksum(const std::string& server, const std::string& tool) {
    const std::string whole = full_name(server, tool);
    boost::crc_32_type crc;
    crc.process_bytes(whole.data(), whole.size());
    const std::string suffix = fmt::format("_{:08x}", crc.checksum());
    return sanitized(full_name(server.substr(0, max_server_part), tool))
               .substr(0, max_name_size - suffix.size()) +
           suffix;
}

/// When sanitized names collide, each name that was changed gets a checksum.
void assign_names(std::vector<remote_tool>& tools, const std::string& server) {
    std::multiset<std::string> wanted;
    for (const remote_tool& tool : tools)
        wanted.insert(sanitized(tool.own_name));
    for (remote_tool& tool : tools) {
        const std::string own_part = sanitized(tool.own_name);
        tool.full_name = full_name(sanitized(server), own_part);
        if (tool.full_name.size() > max_name_size ||
            (own_part != tool.own_name && wanted.count(own_part) > 1))
            tool.full_name = with_checksum(server, tool.own_name);
    }
}

risk annotated_risk(const json::object& hints) {
    const json::value& read_only = any_field(hints, "readOnlyHint");
    const json::value& destructive = any_field(hints, "destructiveHint");
    if (read_only == true)
        return risk::read;
    if (destructive == false)
        return risk::write;
    // In the protocol, `destructiveHint` defaults to true for a tool that writes.
    return read_only == false || destructive == true ? risk::destructive : risk::unknown;
}

/// Servers in PHP write an empty object as `[]`, and those in Go an unset keyword as null.
void fix_empty_values(json::value& schema) {
    if (schema == json::array())
        schema.emplace_object();
    if (!schema.is_object())
        return;
    json::object fixed;
    for (auto& member : schema.get_object()) {
        const std::string_view keyword = member.key();
        json::value& value = member.value();
        const bool is_map = keyword == "properties" || keyword == "patternProperties" ||
                            keyword == "$defs" || keyword == "definitions";
        if (value.is_null() && keyword != "const" && keyword != "default")
            continue;
        if (is_map && value.is_object())
            for (auto& named : value.get_object())
                fix_empty_values(named.value());
        else if (is_map || keyword == "items" || keyword == "additionalProperties")
            fix_empty_values(value);
        else if (keyword.ends_with("Of") && value.is_array())
            std::ranges::for_each(value.get_array(), fix_empty_values);
        fixed.emplace(keyword, std::move(value));
    }
    schema = std::move(fixed);
}

remote_tool read_tool(const json::object& listed, bool trust_annotations) {
    json::value schema = object_field(listed, "inputSchema");
    fix_empty_values(schema);
    remote_tool tool{.own_name = std::string(text_field(listed, "name")),
                     .description = std::string(text_field(listed, "description")),
                     .input_schema = std::move(schema.get_object())};
    if (tool.description.empty())
        tool.description = text_field(listed, "title");
    tool.input_schema.emplace("type", "object"); // Providers demand it.
    if (trust_annotations)
        tool.risk = annotated_risk(object_field(listed, "annotations"));
    return tool;
}

result<void> apply_ratings(std::vector<remote_tool>& tools, const catalog_rules& rules) {
    std::vector<std::string> names;
    auto unused = rules.risks;
    for (remote_tool& tool : tools) {
        names.push_back(tool.own_name);
        std::optional<risk> rated;
        for (const std::string& name : {tool.own_name, tool.full_name})
            if (const auto rating = rules.risks.find(name); rating != rules.risks.end()) {
                rated = std::max(rated, parse_risk(rating->second));
                unused.erase(name);
            }
        tool.risk = rated.value_or(tool.risk);
    }

    std::vector<std::string> problems;
    problems.reserve(unused.size());
    for (const auto& [name, rating] : unused)
        problems.push_back(fmt::format(
            "`risk` names \"{}\", which the server does not offer; {}", name,
            names.empty()
                ? "it has no tools"
                : fmt::format("did you mean \"{}\"?", support::nearest_word(name, names))));
    if (!problems.empty())
        return fail("{}", fmt::join(problems, "\n"));
    return {};
}

} // namespace

result<catalog> make_catalog(const json::array& listed, const catalog_rules& rules) {
    catalog made;
    std::vector<remote_tool> tools;
    for (const json::value& item : listed) {
        if (item.is_object() && !text_field(item.get_object(), "name").empty())
            tools.push_back(read_tool(item.get_object(), rules.trust_annotations));
        else
            made.warnings.emplace_back("a tool is left out: it has no name");
    }
    assign_names(tools, rules.server);
    if (const auto rated = apply_ratings(tools, rules); !rated)
        return rated.error();

    std::set<std::string> taken;
    for (remote_tool& tool : tools) {
        result<std::vector<header_param>> params;
        if (!taken.insert(tool.full_name).second)
            params = fail("an earlier tool has that name");
        else if (rules.mirrors_headers)
            params = find_header_params(tool.input_schema);
        if (params) {
            tool.header_params = std::move(*params);
            made.tools.push_back(std::move(tool));
        } else {
            made.warnings.push_back(
                fmt::format("{} is left out: {}", tool.full_name, params.error().message));
        }
    }
    return made;
}

} // namespace belay::mcp
