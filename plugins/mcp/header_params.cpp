#include "header_params.hpp"

#include "support/json/json_text.hpp"
#include "support/text/ascii.hpp"
#include "support/text/base64.hpp"
#include "support/text/text.hpp"
#include "support/wire/mcp_wire.hpp"

#include <algorithm>
#include <set>

namespace belay::mcp {
namespace {

constexpr std::string_view header_keyword = "x-mcp-header";

bool is_token(std::string_view name) {
    return !name.empty() && std::ranges::all_of(name, [](char letter) {
        return std::isalnum(static_cast<unsigned char>(letter)) ||
               std::string_view("!#$%&'*+-.^_`|~").find(letter) != std::string_view::npos;
    });
}

bool is_mirrorable(const json::value& type) {
    if (const json::array* several = type.if_array())
        return std::ranges::all_of(
            *several, [](const json::value& one) { return one == "null" || is_mirrorable(one); });
    return type == "string" || type == "integer" || type == "boolean";
}

/// Whether `x-mcp-header` occurs anywhere in this part of a schema.
bool has_header_annotation(std::string_view keyword, const json::value& part) {
    if (keyword == "default" || keyword == "const" || keyword == "enum" || keyword == "examples")
        return false;
    if (const json::array* list = part.if_array())
        return std::ranges::any_of(
            *list, [](const auto& item) { return has_header_annotation({}, item); });
    if (const json::object* members = part.if_object())
        return std::ranges::any_of(*members, [](const auto& member) {
            return has_header_annotation(member.key(), member.value());
        });
    return keyword == header_keyword;
}

result<void> collect(const json::object& schema, const std::vector<std::string>& path,
                     std::vector<header_param>& found) {
    for (const auto& member : schema)
        if (member.key() != header_keyword && member.key() != "properties" &&
            has_header_annotation(member.key(), member.value()))
            return fail("{} is not allowed under {}", header_keyword,
                        std::string_view(member.key()));
    if (schema.contains(header_keyword)) {
        if (!is_token(text_field(schema, header_keyword)))
            return fail("an {} is not a header name", header_keyword);
        if (!is_mirrorable(any_field(schema, "type")))
            return fail("{} marks a value that is not a string, integer or boolean",
                        header_keyword);
        found.push_back({std::string(text_field(schema, header_keyword)), path});
    }
    const json::object& properties = object_field(schema, "properties");
    for (const auto& property : properties) {
        std::vector<std::string> below = path;
        below.emplace_back(property.key());
        if (auto done = collect(object_field(properties, property.key()), below, found); !done)
            return done;
    }
    return {};
}

} // namespace

result<std::vector<header_param>> find_header_params(const json::object& schema) {
    std::vector<header_param> found;
    if (const auto done = collect(schema, {}, found); !done)
        return done.error();
    std::set<std::string> names;
    for (const header_param& param : found)
        if (!names.insert(support::lower_case(param.name)).second)
            return fail("{} names {} twice", header_keyword, param.name);
    return found;
}

header_map mirror_arguments(const std::vector<header_param>& params,
                            const json::object& arguments) {
    header_map headers;
    for (const auto& [name, path] : params) {
        const json::object* holder = &arguments;
        const json::value* value = nullptr;
        for (const std::string& key : path) {
            value = holder->if_contains(key);
            holder = &object_field(*holder, key);
        }
        if (!value || value->is_null())
            continue;
        std::string& header = headers["Mcp-Param-" + name];
        if (value->is_string())
            header = header_value(value->get_string());
        else if (value->is_double()) // 42.0 is an integer too.
            header = fmt::format("{:.0f}", value->get_double());
        else
            header = support::to_json_text(*value);
    }
    return headers;
}

std::string header_value(std::string_view text) {
    const auto is_visible = [](char letter) { return letter >= ' ' && letter <= '~'; };
    const bool looks_encoded = text.starts_with("=?base64?") && text.ends_with("?=");
    if (std::ranges::all_of(text, is_visible) && support::trim(text) == text && !looks_encoded)
        return std::string(text);
    return fmt::format("=?base64?{}?=", support::to_base64(text));
}

} // namespace belay::mcp
