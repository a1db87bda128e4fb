#include "model/schema_dialect.hpp"

#include "model/tool_schema.hpp"
#include "support/json/json_text.hpp"
#include "support/text/ascii.hpp"
#include "support/text/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace belay::model {
namespace {

struct dialect_rules {
    schema_dialect dialect;
    std::string_view keywords;  ///< Those that reach the model, between spaces. Empty for all.
    bool plain_keys = false;    ///< A property's name must match `[A-Za-z0-9_.-]{1,64}`.
    bool openapi_types = false; ///< Each schema needs one type, and an `enum` only strings.
};

constexpr std::array dialects{
    dialect_rules{schema_dialect::openai},
    dialect_rules{.dialect = schema_dialect::anthropic, .plain_keys = true},
    dialect_rules{.dialect = schema_dialect::gemini,
                  .keywords = " type description enum items properties required anyOf nullable "
                              "minimum maximum minItems maxItems ",
                  .openapi_types = true},
    dialect_rules{schema_dialect::ollama,
                  " type description enum items properties required anyOf "},
};

bool is_word_in(std::string_view words, std::string_view word) {
    return words.find(fmt::format(" {} ", word)) != words.npos;
}

bool is_plain_key(std::string_view key) {
    std::string name(key);
    std::ranges::replace(name, '.', '_');
    return support::is_plain_name(name, 64);
}

bool has_type(const json::object& schema, const char* type) {
    return text_field(schema, "type") == type ||
           std::ranges::count(array_field(schema, "type"), json::value(type)) != 0;
}

void rename_keyword(json::object& schema, std::string_view from, std::string_view to) {
    if (json::value* found = schema.if_contains(from); found && !schema.contains(to)) {
        json::value moved = std::move(*found);
        schema.erase(from);
        schema[to] = std::move(moved);
    }
}

/// Anthropic checks a schema against draft 2020-12, and OpenAI wants `items` for each array.
void modernize(json::object& schema) {
    if (const json::value* items = schema.if_contains("items"); items && items->is_array()) {
        rename_keyword(schema, "items", "prefixItems");
        rename_keyword(schema, "additionalItems", "items");
    }
    for (const auto& [bound, exclusive] :
         {std::pair("minimum", "exclusiveMinimum"), {"maximum", "exclusiveMaximum"}}) {
        if (const json::value* flag = schema.if_contains(exclusive); flag && flag->is_bool()) {
            const bool is_exclusive = flag->get_bool();
            schema.erase(exclusive);
            if (is_exclusive)
                rename_keyword(schema, bound, exclusive);
        }
    }
    if (has_type(schema, "array"))
        schema.emplace("items", json::object());
}

/// Rewrites the schema with `enum` and `anyOf`, which the restricted dialects support.
void use_common_keywords(json::object& schema) {
    if (schema.contains("allOf") || schema.contains("properties"))
        merge_branches(schema);
    rename_keyword(schema, "oneOf", "anyOf");
    if (const json::value* only = schema.if_contains("const")) {
        json::array choices(1, *only);
        schema.erase("const");
        schema["enum"] = std::move(choices);
    }
}

void use_openapi_types(json::object& schema) {
    json::array types = array_field(schema, "type");
    if (!schema.contains("type") && !schema.contains("anyOf")) {
        const json::array& choices = array_field(schema, "enum");
        if (schema.contains("properties"))
            types = {"object"};
        else if (!choices.empty() && std::ranges::all_of(choices, &json::value::is_string))
            types = {"string"};
        else
            types = {"string", "number", "boolean", "object"};
    }
    if (const auto* null = std::ranges::find(types, json::value("null"));
        null != types.end() && types.size() > 1) {
        types.erase(null);
        schema["nullable"] = true;
    }
    if (types.size() == 1)
        schema["type"] = types.front();
    if (types.size() <= 1)
        return;
    schema.erase("type");
    for (json::value& type : types)
        type = json::object{{"type", type}};
    schema.emplace("anyOf", std::move(types));
}

/// Moves properties with unsupported names into the description. The model can still send them: no
/// server enforces `properties` unless asked to.
void describe_odd_properties(json::object& schema) {
    json::object plain;
    json::object odd;
    for (const auto& [key, property] : object_field(schema, "properties"))
        (is_plain_key(key) ? plain : odd)[key] = property;
    if (odd.empty())
        return;
    json::array required;
    json::object described{{"properties", odd}};
    for (const json::value& name : array_field(schema, "required"))
        (odd.contains(name.as_string())
             ? described.emplace("required", json::array()).first->value().get_array()
             : required)
            .push_back(name);
    schema["properties"] = std::move(plain);
    schema["required"] = std::move(required);
    schema["additionalProperties"] = true;
    add_note(schema, "It also has these fields: " + support::to_json_text(described));
}

bool can_express(const dialect_rules& rules, std::string_view keyword, const json::value& value) {
    // Servers check a pattern with Python's `re`, which has no Unicode properties.
    if (keyword == "pattern" && value.is_string() &&
        support::lower_case(value.get_string()).find("\\p{") != std::string::npos)
        return false;
    if (keyword == "enum" && rules.openapi_types && value.is_array())
        return std::ranges::all_of(value.get_array(), &json::value::is_string);
    return rules.keywords.empty() || is_word_in(rules.keywords, keyword);
}

bool is_worth_tokens(std::string_view keyword, const json::value& value) {
    return keyword != "title" && !keyword.starts_with("x-") && !value.is_null() &&
           !(keyword == "additionalProperties" && value.is_bool()) &&
           !(keyword == "minLength" && value == 1) && !(keyword == "format" && value == "path");
}

/// Moves each keyword that is not `kept` into the description.
template <class Kept>
void describe_others(json::object& schema, Kept kept) {
    json::object rest;
    std::vector<std::string> notes;
    for (auto& member : schema) {
        const std::string_view keyword = member.key();
        if (kept(keyword, member.value()))
            rest.emplace(keyword, std::move(member.value()));
        else if (is_worth_tokens(keyword, member.value()))
            notes.push_back(fmt::format("{}: {}", keyword, support::to_json_text(member.value())));
    }
    schema = std::move(rest);
    if (!notes.empty())
        add_note(schema, fmt::format("({})", fmt::join(notes, ", ")));
}

void adapt(json::value& given, const dialect_rules& rules) {
    json::object& schema = given.is_object() ? given.get_object() : given.emplace_object();
    if (!rules.keywords.empty())
        use_common_keywords(schema);
    if (rules.openapi_types)
        use_openapi_types(schema);
    modernize(schema);
    if (rules.plain_keys)
        describe_odd_properties(schema);
    describe_others(schema, [&](std::string_view keyword, const json::value& value) {
        return can_express(rules, keyword, value);
    });

    for (auto& member : schema) {
        const std::string_view keyword = member.key();
        json::value& below = member.value();
        if (keyword == "items" || (keyword == "additionalProperties" && below.is_object()))
            adapt(below, rules);
        else if (is_word_in(" anyOf oneOf allOf prefixItems ", keyword) && below.is_array())
            for (json::value& branch : below.get_array())
                adapt(branch, rules);
        else if (is_word_in(" properties patternProperties ", keyword) && below.is_object())
            for (auto& property : below.get_object())
                adapt(property.value(), rules);
    }
}

} // namespace

schema_dialect dialect_of_model(std::string_view name) {
    const std::string lower = support::lower_case(name);
    if (lower.find("gemini") != lower.npos)
        return schema_dialect::gemini;
    return lower.find("claude") != lower.npos ? schema_dialect::anthropic : schema_dialect::openai;
}

tool_offer in_dialect(const tool_offer& tool, schema_dialect dialect) {
    const dialect_rules& rules = *std::ranges::find(dialects, dialect, &dialect_rules::dialect);
    tool_offer offer{tool.name, tool.description, object_schema(tool)};
    describe_others(offer.input_schema.get_object(), [](std::string_view keyword, const auto&) {
        return !is_word_in(" enum const not ", keyword); // OpenAI refuses them at the top.
    });
    adapt(offer.input_schema, rules);

    // Ollama drops the description at a schema's top.
    json::object& schema = offer.input_schema.get_object();
    if (!rules.keywords.empty() && schema.contains("description")) {
        offer.description += fmt::format("\n{}", text_field(schema, "description"));
        schema.erase("description");
    }
    return offer;
}

} // namespace belay::model
