#include "schema/coerce.hpp"

#include "support/json/json_text.hpp"
#include "support/text/ascii.hpp"
#include "support/text/text.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace belay::schema {
namespace {

/// Schemas that all apply to one value.
using schema_list = std::vector<const node*>;

const json::object& keywords_of(const node& schema) {
    static const json::object none;
    return schema.source->is_object() ? schema.source->get_object() : none;
}

bool admits(type_set types, const json::value& value) {
    return (types & type_of(value)) != 0;
}

/// Follows a value down its schema, as far as it is certain which subschemas apply.
class schema_walker {
public:
    /// Every type that a valid value could have, and perhaps more.
    type_set allowed_types(const schema_list& schemas) {
        type_set types = any_type;
        for (const node* schema : schemas)
            types &= allowed_types(*schema, 0);
        return types;
    }

    /// The schemas with their bases, and with each union's branch if only one can hold the value.
    schema_list expand(schema_list schemas, const json::value& value) {
        std::set<const node*> seen(schemas.begin(), schemas.end());
        for (std::size_t index = 0; index < schemas.size(); ++index) {
            const node& schema = *schemas[index];
            schema_list parts = schema.all_of;
            parts.push_back(only_branch(schema.any_of, value));
            parts.push_back(only_branch(schema.one_of, value));
            for (const node* part : parts)
                if (part && seen.insert(part).second)
                    schemas.push_back(part);
        }
        return schemas;
    }

    /// Calls `visit` with each member or item of the value, and the schemas for it.
    template <class Visit>
    static void for_each_child(const schema_list& schemas, json::value& value, Visit visit) {
        if (json::object* members = value.if_object())
            for (auto& member : *members)
                visit(for_member(schemas, member.key()), member.value());
        if (json::array* items = value.if_array())
            for (std::size_t index = 0; index < items->size(); ++index)
                visit(item_schemas(schemas, index), (*items)[index]);
    }

private:
    static schema_list for_member(const schema_list& schemas, std::string_view name) {
        schema_list found;
        for (const node* schema : schemas) {
            if (const node* property = schema->property(name))
                found.push_back(property);
            else if (schema->additional_properties && schema->pattern_properties.empty())
                found.push_back(schema->additional_properties);
        }
        return found;
    }

    type_set allowed_types(const node& schema, int depth) {
        constexpr int max_depth = 32;
        if (const auto known = types_.find(&schema); known != types_.end())
            return known->second;
        if (depth == max_depth)
            return any_type;
        type_set listed = schema.listed_values().empty() ? any_type : 0;
        for (const json::value& choice : schema.listed_values())
            listed |= type_of(choice);
        type_set types = schema.types & listed;
        for (const node* base : schema.all_of)
            types &= allowed_types(*base, depth + 1);
        for (const schema_list* branches : {&schema.any_of, &schema.one_of}) {
            type_set either = branches->empty() ? any_type : 0;
            for (const node* branch : *branches)
                either |= allowed_types(*branch, depth + 1);
            types &= either;
        }
        return types_[&schema] = types;
    }

    const node* only_branch(schema_list branches, const json::value& value) {
        std::erase_if(branches, [&](const node* branch) {
            return !admits(allowed_types(*branch, 0), value) || contradicted_tag(*branch, value);
        });
        return branches.size() == 1 ? branches.front() : nullptr;
    }

    std::map<const node*, type_set> types_;
};

/// Replaces a string where none is allowed by the JSON that it holds, if that is allowed.
void unquote(json::value& value, type_set types) {
    if (!value.is_string() || admits(types, value))
        return;
    const std::string_view text = support::trim(value.get_string());
    const bool is_python = text == "True" || text == "False";
    auto parsed = support::parse_json(is_python ? support::lower_case(text) : std::string(text));
    if (parsed && admits(types, *parsed))
        value = std::move(*parsed);
}

/// Models also write "nothing" as a string.
bool stands_for_nothing(const json::value& value) {
    return value.is_null() || value == "" || value == "null" || value == "None";
}

bool is_droppable(schema_walker& walker, const schema_list& schemas, std::string_view name,
                  const json::value& value) {
    schema_list declared;
    bool is_ignored = false;
    for (const node* schema : schemas) {
        if (std::ranges::count(schema->required, name) != 0)
            return false;
        if (const node* property = schema->property(name))
            declared.push_back(property);
        is_ignored = is_ignored || std::ranges::count(array_field(keywords_of(*schema), "x-ignore"),
                                                      json::value(name)) != 0;
    }
    return declared.empty()
               ? is_ignored
               : stands_for_nothing(value) && !admits(walker.allowed_types(declared), value);
}

void coerce_below(schema_walker& walker, const schema_list& given, json::value& value,
                  std::size_t depth) {
    // Otherwise nested quoting could produce a value deeper than the parser's limit.
    if (given.empty() || depth == support::max_json_depth)
        return;
    unquote(value, walker.allowed_types(given));
    if (!value.is_structured())
        return;
    const schema_list schemas = walker.expand(given, value);
    if (json::object* members = value.if_object()) {
        json::object kept; // Erasing would change the order.
        for (auto& member : *members)
            if (!is_droppable(walker, schemas, member.key(), member.value()))
                kept.emplace(member.key(), std::move(member.value()));
        *members = std::move(kept);
    }
    schema_walker::for_each_child(schemas, value, [&](const auto& below, json::value& child) {
        coerce_below(walker, below, child, depth + 1);
    });
}

/// Generators write `"default": null` for "none", and sometimes a default of the wrong type.
const json::value* usable_default(schema_walker& walker, const node& property) {
    for (const node* base : with_bases(property))
        if (const json::value* preset = keywords_of(*base).if_contains("default"))
            return !preset->is_null() && admits(walker.allowed_types({&property}), *preset)
                       ? preset
                       : nullptr;
    return nullptr;
}

bool add_defaults_below(schema_walker& walker, const schema_list& given, json::value& value) {
    if (given.empty() || !value.is_structured())
        return false;
    const schema_list schemas = walker.expand(given, value);
    bool added = false;
    schema_walker::for_each_child(schemas, value, [&](const auto& below, json::value& child) {
        added = add_defaults_below(walker, below, child) || added;
    });
    if (json::object* members = value.if_object())
        for (const node* schema : schemas)
            for (const auto& [name, property] : schema->properties)
                if (const json::value* preset = usable_default(walker, *property))
                    added = members->emplace(name, *preset).second || added;
    return added;
}

} // namespace

void coerce(const node& schema, json::value& value) {
    schema_walker walker;
    coerce_below(walker, {&schema}, value, 0);
}

bool add_defaults(const node& schema, json::value& value) {
    schema_walker walker;
    return add_defaults_below(walker, {&schema}, value);
}

} // namespace belay::schema
