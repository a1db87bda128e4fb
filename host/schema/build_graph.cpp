#include "schema/document.hpp"
#include "schema/graph.hpp"

#include <algorithm>
#include <utility>

namespace belay::schema {
namespace {

constexpr std::size_t max_nodes = 100'000;
constexpr int max_chain = 200;

/// Reads each schema that is reachable from the root, once. After an error it continues, and
/// reports the first.
class builder {
public:
    explicit builder(const json::value& source) : document_(source) { node_for(source); }

    result<std::unique_ptr<const graph>> build() {
        for (std::size_t index = 0; index < graph_->nodes.size() && !problem_; ++index) {
            if (graph_->nodes.size() > max_nodes)
                return fail("the schema has more than {} subschemas", max_nodes);
            current_ = &graph_->nodes[index];
            read(*current_->source, *current_);
        }
        for (const node& start : graph_->nodes)
            check_chain(start, 0);
        if (problem_)
            return *problem_;
        return std::unique_ptr<const graph>(std::move(graph_));
    }

private:
    const node* node_for(const json::value& source) {
        const auto [known, is_new] = nodes_.emplace(&source, nullptr);
        if (is_new) {
            graph_->nodes.push_back({.source = &source, .pointer = document_.pointer_to(source)});
            known->second = &graph_->nodes.back();
        }
        return known->second;
    }

    void refuse(const node& where, std::string_view keyword, std::string_view why) {
        if (!problem_)
            problem_ = fail("#{}{}{}: {}", where.pointer, keyword.empty() ? "" : "/", keyword, why);
    }

    /// The keyword's value, if it is there and of this type.
    const json::value* field(std::string_view keyword, std::string_view type) {
        const json::value* value = keywords_->if_contains(keyword);
        return value && expect(keyword, *value, parse_type(type)) ? value : nullptr;
    }

    bool expect(std::string_view keyword, const json::value& value, type_set types) {
        const bool fits = (type_of(value) & types) != 0;
        if (!fits)
            refuse(
                *current_, keyword,
                fmt::format("expected {}, got {}", describe_types(types), describe_value(value)));
        return fits;
    }

    const node* subschema(std::string_view keyword) {
        const json::value* value = keywords_->if_contains(keyword);
        return value ? node_for(*value) : nullptr;
    }

    std::vector<const node*> subschemas(std::string_view keyword) {
        std::vector<const node*> list;
        if (const json::value* value = field(keyword, "array"))
            for (const json::value& item : value->get_array())
                list.push_back(node_for(item));
        return list;
    }

    std::vector<const node*> branches(std::string_view keyword) {
        std::vector<const node*> list = subschemas(keyword);
        if (list.empty() && keywords_->contains(keyword))
            refuse(*current_, keyword, "expected at least one schema");
        return list;
    }

    const json::object& members(std::string_view keyword) {
        field(keyword, "object");
        return object_field(*keywords_, keyword);
    }

    std::vector<std::string_view> names(std::string_view keyword, const json::value& list) {
        std::vector<std::string_view> found;
        if (expect(keyword, list, parse_type("array")))
            for (const json::value& name : list.get_array())
                if (expect(keyword, name, parse_type("string")))
                    found.emplace_back(name.get_string());
        return found;
    }

    void read_count(std::string_view keyword, std::size_t& count) {
        const json::value* value = field(keyword, "integer");
        if (value && number_of(*value) < 0)
            refuse(*current_, keyword, "expected 0 or more");
        else if (value)
            count = static_cast<std::size_t>(std::min(number_of(*value), 1e18L));
    }

    void read_range(const std::string& noun, count_range& range) {
        read_count("min" + noun, range.min);
        read_count("max" + noun, range.max);
    }

    std::optional<pattern> compile(std::string_view keyword, std::string_view expression) {
        result<pattern> compiled = pattern::compile(expression, pattern::anchoring::anywhere);
        if (compiled)
            return *compiled;
        refuse(*current_, keyword, compiled.error().message);
        return std::nullopt;
    }

    void read(const json::value& source, node& schema) {
        keywords_ = source.if_object();
        if (!keywords_) {
            if (!source.is_bool())
                refuse(schema, "", "expected a schema, got " + describe_value(source));
            schema.types = source == true ? any_type : 0;
            return;
        }
        schema.format = text_field(*keywords_, "format");
        graph_->has_formats |= !schema.format.empty();
        const json::value* read_only = field("readOnly", "boolean");
        schema.read_only = read_only && read_only->get_bool();

        read_reference(source, schema);
        if (schema.reference && document_.ignores_siblings())
            return;
        read_type(schema);
        read_scalars(schema);
        read_array(schema);
        read_object(schema);
        read_logic(schema);
    }

    void read_reference(const json::value& source, node& schema) {
        for (const std::string_view keyword : {"$dynamicRef", "$recursiveRef"})
            if (keywords_->contains(keyword))
                refuse(schema, keyword,
                       fmt::format("the dynamic reference \"{}\" is not supported; use $ref",
                                   text_field(*keywords_, keyword)));
        const json::value* reference = field("$ref", "string");
        if (!reference)
            return;
        const auto target = document_.resolve(source, reference->get_string());
        if (!target)
            return refuse(schema, "$ref", target.error().message);
        schema.reference = node_for(**target);
        schema.all_of.push_back(schema.reference);
    }

    void read_type(node& schema) {
        const json::value* type = keywords_->if_contains("type");
        if (!type)
            return;
        schema.types = 0;
        for (const std::string_view name : type->is_string()
                                               ? std::vector{text_field(*keywords_, "type")}
                                               : names("type", *type)) {
            schema.types |= parse_type(name);
            if (parse_type(name) == 0)
                refuse(schema, "type",
                       fmt::format("expected string, number, integer, boolean, array, object or "
                                   "null, got \"{}\"",
                                   name));
        }
    }

    void read_bound(std::string_view inclusive, std::string_view exclusive, bool is_upper) {
        // In draft-04 and OpenAPI 3.0 the exclusive keyword is a flag on the other.
        const json::value* flag = keywords_->if_contains(exclusive);
        const bool is_flag = flag && flag->is_bool();
        if (const json::value* limit = field(inclusive, "number"))
            current_->bounds.push_back({limit, is_upper, is_flag && flag->get_bool()});
        if (const json::value* limit = is_flag ? nullptr : field(exclusive, "number"))
            current_->bounds.push_back({limit, is_upper, true});
    }

    void read_scalars(node& schema) {
        schema.constant = keywords_->if_contains("const");
        if (const json::value* choices = field("enum", "array"))
            schema.choices = &choices->get_array();
        read_bound("minimum", "exclusiveMinimum", false);
        read_bound("maximum", "exclusiveMaximum", true);
        schema.multiple_of = field("multipleOf", "number");
        if (schema.multiple_of && number_of(*schema.multiple_of) <= 0)
            refuse(schema, "multipleOf", "expected more than 0");
        read_range("Length", schema.length);
        if (const json::value* expression = field("pattern", "string"))
            schema.text_pattern = compile("pattern", expression->get_string());
    }

    void read_array(node& schema) {
        const json::value* items = keywords_->if_contains("items");
        const bool is_old_tuple = items && items->is_array();
        schema.prefix_items = subschemas(is_old_tuple ? "items" : "prefixItems");
        schema.items = subschema(is_old_tuple ? "additionalItems" : "items");
        schema.contains = subschema("contains");
        schema.unevaluated_items = subschema("unevaluatedItems");
        read_range("Items", schema.item_count);
        read_range("Contains", schema.contains_count);
        const json::value* unique = field("uniqueItems", "boolean");
        schema.unique_items = unique && unique->get_bool();
    }

    void read_object(node& schema) {
        for (const auto& member : members("properties"))
            schema.properties.emplace_back(member.key(), node_for(member.value()));
        std::ranges::sort(schema.properties);
        for (const auto& member : members("patternProperties"))
            if (const std::optional<pattern> compiled = compile("patternProperties", member.key()))
                schema.pattern_properties.emplace_back(*compiled, node_for(member.value()));
        schema.additional_properties = subschema("additionalProperties");
        schema.unevaluated_properties = subschema("unevaluatedProperties");
        schema.property_names = subschema("propertyNames");
        read_range("Properties", schema.property_count);
        if (const json::value* required = keywords_->if_contains("required"))
            schema.required = names("required", *required);

        for (const std::string_view keyword :
             {"dependentRequired", "dependentSchemas", "dependencies"}) {
            for (const auto& [name, value] : members(keyword)) {
                if (keyword == "dependentRequired" ||
                    (keyword == "dependencies" && value.is_array()))
                    for (const std::string_view needed : names(keyword, value))
                        schema.dependent_required.emplace_back(name, needed);
                else
                    schema.dependent_schemas.emplace_back(name, node_for(value));
            }
        }
    }

    void read_logic(node& schema) {
        for (const node* base : branches("allOf"))
            schema.all_of.push_back(base);
        schema.any_of = branches("anyOf");
        schema.one_of = branches("oneOf");
        schema.negated = subschema("not");
        schema.condition = subschema("if");
        if (schema.condition) {
            schema.then = subschema("then");
            schema.otherwise = subschema("else");
        }
    }

    /// Rejects a cycle of references that never descends into the value.
    void check_chain(const node& schema, int length) {
        const auto [visit, is_new] = finished_.emplace(&schema, false);
        if (!is_new && !visit->second)
            refuse(schema, "", "its references ($ref) form a loop that never reaches a value");
        if (length > max_chain)
            refuse(schema, "", fmt::format("references are chained more than {} deep", max_chain));
        if (!is_new || problem_)
            return;
        std::vector<const node*> next = schema.parts();
        next.insert(next.end(), {schema.negated, schema.condition});
        for (const node* part : next)
            if (part)
                check_chain(*part, length + 1);
        visit->second = true;
    }

    document document_;
    std::unique_ptr<graph> graph_ = std::make_unique<graph>();
    std::map<const json::value*, const node*> nodes_;
    std::map<const node*, bool> finished_;
    node* current_ = nullptr;
    const json::object* keywords_ = nullptr; // Those of `current_`.
    std::optional<failure> problem_;
};

} // namespace

result<std::unique_ptr<const graph>> build_graph(const json::value& source) {
    return builder(source).build();
}

} // namespace belay::schema
