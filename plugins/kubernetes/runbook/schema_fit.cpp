#include "runbook/schema_fit.hpp"

#include "cluster/object.hpp"

#include <fmt/format.h>

namespace belay::kubernetes {
namespace {

const json::value& member_of(const json::value& schema, std::string_view key) {
    static const json::value absent;
    return schema.is_object() ? any_field(schema.get_object(), key) : absent;
}

/// Follows `$ref`, and the `allOf` of one that Pydantic puts around it. The host refuses loops.
const json::value& dereference(const json::value& schema, const json::value& root) {
    if (const json::array& bases = list_at(schema, "allOf"); bases.size() == 1)
        return dereference(bases.front(), root);
    const std::string_view reference = text_at(schema, "$ref");
    json::error_code missing;
    const json::value* found =
        reference.starts_with("#/") ? root.find_pointer(reference.substr(1), missing) : nullptr;
    return found ? dereference(*found, root) : schema;
}

bool admits_scalar_rules(const json::value& value, const json::value& schema) {
    if (const json::array& choices = list_at(schema, "enum");
        !choices.empty() && std::ranges::count(choices, value) == 0)
        return false;
    const auto is_its_type = [&](const json::value& type) {
        return (type == "object" && value.is_object()) || (type == "array" && value.is_array()) ||
               (type == "string" && value.is_string()) || (type == "boolean" && value.is_bool()) ||
               (type == "null" && value.is_null()) ||
               ((type == "number" || type == "integer") && value.is_number());
    };
    const json::value& type = member_of(schema, "type");
    return type.is_null() || is_its_type(type) ||
           std::ranges::any_of(list_at(schema, "type"), is_its_type);
}

std::optional<json::value> fit_part(const json::value& value, const json::value& given,
                                    const json::value& root);

std::optional<json::value> fit_properties(const json::object& fields, const json::value& schema,
                                          const json::value& root) {
    const json::value& properties = member_of(schema, "properties");
    const json::value& extra = member_of(schema, "additionalProperties");
    const bool is_open = properties.is_null() ? extra != false : extra.is_object();
    json::object kept;
    for (const auto& [name, member] : fields) {
        const json::value& rules = member_of(properties, name);
        if (rules.is_null() && !is_open)
            continue;
        if (auto fitted = fit_part(member, rules.is_null() ? extra : rules, root))
            kept[name] = std::move(*fitted);
    }
    for (const json::value& required : list_at(schema, "required")) {
        const std::string name = plain_text(required);
        if (!kept.contains(name) && !fit_part(nullptr, member_of(properties, name), root))
            return std::nullopt;
        kept.emplace(name, nullptr);
    }
    return json::value(std::move(kept));
}

/// A step, an observation or an object's address as one string.
std::string item_text(const json::value& item) {
    std::vector<std::string_view> parts;
    for (const char* key :
         {"description", "command", "object", "field", "value", "kind", "namespace", "name"})
        if (!text_at(item, key).empty())
            parts.push_back(text_at(item, key));
    return fmt::to_string(fmt::join(parts, " "));
}

/// If an item does not fit, tries it with an empty command and then as a string, for schemas that
/// require a command in every step or want a list of strings.
std::optional<json::value> fit_item(const json::value& item, const json::value& schema,
                                    const json::value& root) {
    if (auto fitted = fit_part(item, schema, root); fitted || !item.is_object())
        return fitted;
    json::value with_command = item;
    with_command.get_object().emplace("command", "");
    with_command.get_object().emplace("risk", "unknown");
    if (auto fitted = fit_part(with_command, schema, root))
        return fitted;
    return fit_part(json::value(item_text(item)), schema, root);
}

std::optional<json::value> fit_part(const json::value& value, const json::value& given,
                                    const json::value& root) {
    const json::value& schema = dereference(given, root);
    if (!admits_scalar_rules(value, schema))
        return std::nullopt;
    const json::array& branches =
        list_at(schema, member_of(schema, "anyOf").is_null() ? "oneOf" : "anyOf");
    if (!branches.empty() && member_of(schema, "properties").is_null()) {
        for (const json::value& branch : branches)
            if (auto fitted = fit_part(value, branch, root))
                return fitted;
        return std::nullopt;
    }
    if (value.is_object())
        return fit_properties(value.get_object(), schema, root);
    if (!value.is_array())
        return value;
    json::array kept;
    for (const json::value& item : value.get_array())
        if (auto fitted = fit_item(item, member_of(schema, "items"), root))
            kept.push_back(std::move(*fitted));
    return json::value(std::move(kept));
}

} // namespace

std::optional<json::value> fit_to_schema(const json::value& value, const json::value& schema) {
    return fit_part(value, schema, schema);
}

bool has_property(const json::value& schema, std::string_view name) {
    return map_at(dereference(schema, schema), "properties").contains(name);
}

} // namespace belay::kubernetes
