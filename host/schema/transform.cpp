#include "schema/transform.hpp"

#include "schema/document.hpp"
#include "schema/graph.hpp"
#include "schema/pointer.hpp"

#include <algorithm>
#include <set>

namespace belay::schema {
namespace {

json::value* find(json::value& root, std::string_view pointer) {
    boost::system::error_code missing;
    return root.find_pointer(pointer, missing);
}

json::object* find_object(json::value& root, std::string_view pointer) {
    json::value* found = find(root, pointer);
    return found ? found->if_object() : nullptr;
}

class inliner {
public:
    explicit inliner(const json::value& root) : document_(root) {}

    json::value expand(const json::value& schema) {
        if (!schema.is_object())
            return schema;
        --schemas_left_;
        open_.push_back(&schema);
        json::object keywords;
        for (const auto& [keyword, value] : schema.get_object())
            if (!is_bookkeeping(keyword))
                keywords.emplace(keyword, value);
        json::value copy = std::move(keywords);
        for_each_subschema(schema.get_object(), [&](const json::value& below, const auto& pointer) {
            if (json::value* slot = below.is_object() ? find(copy, pointer) : nullptr)
                *slot = expand(below);
        });
        merge_base(copy.get_object(), target_of(schema));
        open_.pop_back();
        lift_single_base(copy.get_object());
        return copy;
    }

private:
    static constexpr std::size_t max_depth = 40;

    static bool is_bookkeeping(std::string_view keyword) {
        return keyword.starts_with('$') || keyword == "definitions" || keyword == "discriminator" ||
               keyword == "x-ignore";
    }

    /// Pydantic 1 wraps a described reference in `allOf`, which some model servers drop.
    static void lift_single_base(json::object& schema) {
        const json::array& bases = array_field(schema, "allOf");
        if (bases.size() != 1 || !bases.front().is_object())
            return;
        const json::object base = bases.front().get_object();
        schema.erase("allOf");
        merge_base(schema, base);
    }

    json::object target_of(const json::value& schema) {
        const std::string_view reference = text_field(schema.get_object(), "$ref");
        if (reference.empty())
            return {};
        const auto target = document_.resolve(schema, reference);
        if (!target || !(*target)->is_object())
            return {};
        if (schemas_left_ > 0 && open_.size() < max_depth &&
            std::ranges::count(open_, *target) == 0)
            return expand(**target).as_object();
        json::object outline;
        if (const json::value* type = (*target)->get_object().if_contains("type"))
            outline["type"] = *type;
        return outline;
    }

    document document_;
    std::vector<const json::value*> open_;
    int schemas_left_ = 2000;
};

bool is_read_only(const node& schema) {
    return std::ranges::any_of(with_bases(schema), &node::read_only);
}

std::set<std::string_view> read_only_names(const node& schema) {
    std::set<std::string_view> names;
    for (const node* base : with_bases(schema))
        for (const auto& [name, property] : base->properties)
            if (is_read_only(*property))
                names.insert(name);
    return names;
}

void remove_property(json::object& schema, std::string_view name) {
    if (object_field(schema, "properties").contains(name)) {
        // Rebuilt, as erasing would change the order in which a model fills the rest in.
        json::object rest;
        for (const auto& property : object_field(schema, "properties"))
            if (std::string_view(property.key()) != name)
                rest.emplace(property.key(), property.value());
        schema["properties"] = std::move(rest);
    }
    if (!array_field(schema, "required").empty()) {
        json::array& required = schema["required"].get_array();
        required.erase(std::remove(required.begin(), required.end(), json::value(name)),
                       required.end());
    }
}

/// Moves reference targets out of the `readOnly` properties that will be removed, into `$defs`.
/// Schema generators often make a repeated shape refer to its first use.
void hoist_targets(const graph& nodes, json::value& copy) {
    std::vector<std::string_view> to_remove;
    for (const node& schema : nodes.nodes)
        for (const auto& property : schema.properties)
            if (is_read_only(*property.second))
                to_remove.emplace_back(property.second->pointer);

    std::map<std::string, std::string> moved;
    for (const node& schema : nodes.nodes) {
        const auto holds_target = [&](std::string_view property) {
            return points_within(schema.reference->pointer, property);
        };
        if (schema.reference && std::ranges::any_of(to_remove, holds_target)) {
            const auto entry =
                moved.emplace(schema.reference->pointer, fmt::format("shared_{}", moved.size()));
            find(copy, schema.pointer)->at("$ref") = "#/$defs/" + entry.first->second;
        }
    }
    for (const auto& [pointer, name] : moved) {
        json::value target = *find(copy, pointer);
        json::value& definitions = copy.get_object()["$defs"];
        (definitions.is_object() ? definitions.get_object() : definitions.emplace_object())[name] =
            std::move(target);
    }
}

using node_set = std::set<const node*>;

/// Adds the schema and those of its parts that the value could be meant for.
void add_applicable(const node& schema, const json::value& value, node_set& found) {
    std::vector<const node*> waiting{&schema};
    while (!waiting.empty()) {
        const node* next = waiting.back();
        waiting.pop_back();
        if (found.insert(next).second)
            for (const node* part : next->parts())
                if (std::ranges::count(next->all_of, part) != 0 || !contradicted_tag(*part, value))
                    waiting.push_back(part);
    }
}

std::vector<const node*> rules_for_member(const node_set& schemas, std::string_view name) {
    std::vector<const node*> rules;
    for (const node* schema : schemas) {
        const std::size_t before = rules.size();
        if (const node* property = schema->property(name))
            rules.push_back(property);
        for (const auto& [expression, rule] : schema->pattern_properties)
            if (const result<bool> found = expression.matches(name); found && *found)
                rules.push_back(rule);
        if (rules.size() == before)
            rules.insert(rules.end(),
                         {schema->additional_properties, schema->unevaluated_properties});
    }
    std::erase(rules, nullptr);
    return rules;
}

void drop_below(const std::vector<const node*>& rules, json::value& value) {
    if (rules.empty() || !value.is_structured())
        return;
    node_set schemas;
    for (const node* rule : rules)
        add_applicable(*rule, value, schemas);
    if (json::array* items = value.if_array()) {
        for (std::size_t index = 0; index < items->size(); ++index)
            drop_below(item_schemas(schemas, index), (*items)[index]);
        return;
    }
    json::object kept;
    for (auto& member : value.get_object()) {
        const std::vector<const node*> own = rules_for_member(schemas, member.key());
        if (std::ranges::any_of(own, [](const node* rule) { return is_read_only(*rule); }))
            continue;
        drop_below(own, member.value());
        kept.emplace(member.key(), std::move(member.value()));
    }
    value = std::move(kept);
}

} // namespace

void merge_base(json::object& schema, const json::object& base) {
    for (const auto& [keyword, value] : base) {
        const auto [own, is_new] = schema.emplace(keyword, value);
        if (!is_new && keyword == "properties" && own->value().is_object()) {
            for (const auto& property : object_field(base, keyword))
                own->value().get_object().emplace(property.key(), property.value());
        } else if (!is_new && keyword == "required" && own->value().is_array()) {
            for (const json::value& name : array_field(base, keyword))
                if (std::ranges::count(own->value().get_array(), name) == 0)
                    own->value().get_array().push_back(name);
        }
    }
}

json::value inline_references(const json::value& schema) {
    return inliner(schema).expand(schema);
}

json::value without_read_only(const json::value& schema) {
    const auto built = build_graph(schema);
    json::value copy = schema;
    hoist_targets(**built, copy);
    const json::value hoisted = copy;
    const auto rebuilt = build_graph(hoisted);
    for (const node& object : (rebuilt ? *rebuilt : *built)->nodes)
        for (const std::string_view name : read_only_names(object))
            for (const node* part : with_parts(object))
                if (json::object* keywords = find_object(copy, part->pointer))
                    remove_property(*keywords, name);
    return copy;
}

json::value drop_read_only(const json::value& schema, json::value instance) {
    const auto built = build_graph(schema);
    drop_below({&(*built)->nodes.front()}, instance);
    return instance;
}

} // namespace belay::schema
