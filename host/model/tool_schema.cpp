#include "model/tool_schema.hpp"

#include "schema/transform.hpp"
#include "support/json/json_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace belay::model {
namespace {

json::object keywords_in(const json::value& schema) {
    return schema.is_object() ? schema.get_object() : json::object();
}

bool is_listed(const json::array& list, const json::value& item) {
    return std::ranges::find(list, item) != list.end();
}

/// One schema that admits every branch, and says in words what each requires.
json::object merged_union(const json::array& branches) {
    json::object variants; // Each property's different schemas.
    std::optional<json::array> common;
    json::array sets;
    for (const json::value& item : branches) {
        json::object branch = keywords_in(item);
        merge_branches(branch);
        for (const auto& [name, property] : object_field(branch, "properties")) {
            json::array& known = variants.emplace(name, json::array()).first->value().get_array();
            if (!is_listed(known, property))
                known.push_back(property);
        }
        const json::array& required = array_field(branch, "required");
        json::array shared;
        std::ranges::copy_if(common.value_or(required), std::back_inserter(shared),
                             [&](const json::value& name) { return is_listed(required, name); });
        common = std::move(shared);
        if (!is_listed(sets, required))
            sets.emplace_back(required);
    }
    json::object merged{{"required", common.value_or(json::array())}};
    json::object& properties = merged["properties"].emplace_object();
    for (const auto& [name, known] : variants)
        properties[name] = known.get_array().size() == 1 ? known.get_array().front()
                                                         : json::object{{"anyOf", known}};
    if (sets.size() > 1)
        add_note(merged, "Give one of these sets of fields: " + support::to_json_text(sets));
    return merged;
}

json::object for_grammar(const json::value& given);

void add_grammar_properties(const json::object& schema, json::object& out) {
    const json::object& declared = object_field(schema, "properties");
    json::object properties;
    for (const json::value& name : array_field(schema, "required")) {
        const json::value* property = declared.if_contains(name.as_string());
        properties[name.as_string()] = for_grammar(property ? *property : json::value());
    }
    if (!properties.empty())
        out["required"] = schema.at("required");
    for (const auto& [name, property] : declared)
        if (!properties.contains(name) && property != false)
            properties[name] = for_grammar(property);

    const json::value* others = schema.if_contains("additionalProperties");
    if (others && others->is_object())
        out["additionalProperties"] = for_grammar(*others);
    else
        out["additionalProperties"] = schema.contains("patternProperties") ||
                                      (others ? *others == true : !schema.contains("properties"));
    out["properties"] = std::move(properties);
}

/// A grammar spells out each repetition and each digit of a bound, so large ones are left out.
void add_grammar_bounds(const json::object& schema, json::object& out) {
    for (const auto& [keyword, largest] : {std::pair("minimum", 1e9),
                                           {"maximum", 1e9},
                                           {"minLength", 1.0},
                                           {"minItems", 32.0},
                                           {"maxItems", 32.0}}) {
        const json::value* bound = schema.if_contains(keyword);
        if (bound && bound->is_int64() && std::abs(bound->to_number<double>()) <= largest)
            out[keyword] = *bound;
    }
}

json::object for_grammar(const json::value& given) {
    json::object schema = keywords_in(given);
    if (schema.contains("properties") || schema.contains("allOf"))
        merge_branches(schema);
    if (const json::value* only = schema.if_contains("const"))
        return {{"enum", json::array(1, *only)}};
    if (!array_field(schema, "enum").empty())
        return {{"enum", schema.at("enum")}};

    json::array branches = array_field(schema, schema.contains("anyOf") ? "anyOf" : "oneOf");
    for (json::value& branch : branches) {
        json::object typed = keywords_in(branch);
        if (schema.contains("type"))
            typed.emplace("type", schema.at("type"));
        branch = for_grammar(typed);
    }
    if (!branches.empty())
        return {{"anyOf", std::move(branches)}};

    // Older llama.cpp reads a schema with no type as "any object".
    json::object out;
    if (const json::value* type = schema.if_contains("type"))
        out["type"] = *type;
    else if (schema.contains("properties"))
        out["type"] = "object";
    else
        return {{"type", json::array{"string", "number", "boolean", "object", "array", "null"}}};
    const auto may_be = [&](const char* type) {
        return out["type"] == type || is_listed(array_field(out, "type"), type);
    };
    if (may_be("object"))
        add_grammar_properties(schema, out);
    if (may_be("array"))
        out["items"] = for_grammar(schema.contains("prefixItems") ? nullptr : schema["items"]);
    add_grammar_bounds(schema, out);
    return out;
}

} // namespace

void add_note(json::object& schema, std::string_view note) {
    const std::string_view said = text_field(schema, "description");
    schema["description"] = fmt::format("{}{}{}", said, said.empty() ? "" : " ", note);
}

void merge_branches(json::object& schema) {
    for (const json::value& item : json::array(array_field(schema, "allOf"))) {
        json::object base = keywords_in(item);
        merge_branches(base);
        schema::merge_base(schema, base);
    }
    schema.erase("allOf");
    for (const char* keyword : {"anyOf", "oneOf"}) {
        if (!array_field(schema, keyword).empty()) {
            const json::object merged = merged_union(array_field(schema, keyword));
            if (merged.contains("description"))
                add_note(schema, text_field(merged, "description"));
            schema::merge_base(schema, merged);
        }
        schema.erase(keyword);
    }
}

json::object object_schema(const tool_offer& tool) {
    json::object schema = keywords_in(schema::inline_references(tool.input_schema));
    merge_branches(schema);
    schema["type"] = "object";
    schema.emplace("properties", json::object());
    return schema;
}

json::object grammar_schema(const tool_offer& tool) {
    return for_grammar(object_schema(tool));
}

} // namespace belay::model
