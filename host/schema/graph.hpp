// A compiled schema: its keywords parsed and its references resolved.
#pragma once

#include "schema/pattern.hpp"
#include "schema/values.hpp"

#include <deque>
#include <limits>
#include <span>
#include <vector>

namespace belay::schema {

struct count_range {
    std::size_t min = 0;
    std::size_t max = std::numeric_limits<std::size_t>::max();

    bool holds(std::size_t count) const { return min <= count && count <= max; }
};

struct number_bound {
    const json::value* limit;
    bool is_upper;
    bool is_exclusive;
};

/// One schema. Its views and values point into the source.
struct node {
    using named = std::pair<std::string_view, const node*>;

    const json::value* source = nullptr;
    std::string pointer;
    type_set types = any_type; ///< None for the schema `false`.
    const json::value* constant = nullptr;
    const json::array* choices = nullptr;
    std::string_view format;
    bool read_only = false;

    std::vector<number_bound> bounds;
    const json::value* multiple_of = nullptr;

    count_range length;
    std::optional<pattern> text_pattern;

    count_range item_count;
    bool unique_items = false;
    std::vector<const node*> prefix_items;
    const node* items = nullptr;
    const node* contains = nullptr;
    count_range contains_count{.min = 1};
    const node* unevaluated_items = nullptr;

    count_range property_count;
    std::vector<named> properties; ///< Sorted by name.
    std::vector<std::pair<pattern, const node*>> pattern_properties;
    const node* additional_properties = nullptr;
    const node* unevaluated_properties = nullptr;
    const node* property_names = nullptr;
    std::vector<std::string_view> required;
    std::vector<std::pair<std::string_view, std::string_view>> dependent_required;

    // These apply to the same value as the node itself. They never lead back to it.
    const node* reference = nullptr;
    std::vector<const node*> all_of; ///< With `reference` first.
    std::vector<const node*> any_of;
    std::vector<const node*> one_of;
    const node* negated = nullptr;
    const node* condition = nullptr;
    const node* then = nullptr;
    const node* otherwise = nullptr;
    std::vector<named> dependent_schemas;

    const node* property(std::string_view name) const;

    /// The only values that `const` or `enum` allow; empty if it has neither.
    std::span<const json::value> listed_values() const;

    /// The schemas that may describe the same value: not those of `if` and `not`, which test it.
    std::vector<const node*> parts() const;
};

struct graph {
    std::deque<node> nodes; ///< The root is first.
    bool has_formats = false;
};

/// The source must outlive the graph.
result<std::unique_ptr<const graph>> build_graph(const json::value& source);

/// The node and all that it reaches through `all_of`: what surely applies with it.
std::vector<const node*> with_bases(const node& schema);

/// The node and all that it reaches through `parts`.
std::vector<const node*> with_parts(const node& schema);

/// The subschemas that these schemas give for an array's item at this index.
template <class Schemas>
std::vector<const node*> item_schemas(const Schemas& schemas, std::size_t index) {
    std::vector<const node*> found;
    found.reserve(std::size(schemas));
    for (const node* schema : schemas)
        found.push_back(index < schema->prefix_items.size() ? schema->prefix_items[index]
                                                            : schema->items);
    std::erase(found, nullptr);
    return found;
}

/// A property that tells the branches of a union apart, by allowing only one value.
struct tag {
    std::string_view name;
    const json::value* allowed;
};

/// The tag of the schema or its bases that rules this value out, if there is one.
std::optional<tag> contradicted_tag(const node& schema, const json::value& value);

/// The types that the schema and its bases leave possible.
type_set possible_types(const node& schema);

} // namespace belay::schema
