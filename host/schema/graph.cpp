#include "schema/graph.hpp"

#include <algorithm>
#include <functional>
#include <set>

namespace belay::schema {
namespace {

template <class Next>
std::vector<const node*> reach(const node& start, Next next) {
    std::vector<const node*> found{&start};
    std::set<const node*> seen;
    for (std::size_t index = 0; index < found.size(); ++index)
        for (const node* part : std::invoke(next, *found[index]))
            if (seen.insert(part).second)
                found.push_back(part);
    return found;
}

} // namespace

const node* node::property(std::string_view name) const {
    const auto found = std::ranges::lower_bound(properties, name, {}, &named::first);
    return found != properties.end() && found->first == name ? found->second : nullptr;
}

std::span<const json::value> node::listed_values() const {
    if (constant)
        return {constant, 1};
    if (choices)
        return {choices->data(), choices->size()};
    return {};
}

std::vector<const node*> node::parts() const {
    std::vector<const node*> found = all_of;
    found.insert(found.end(), any_of.begin(), any_of.end());
    found.insert(found.end(), one_of.begin(), one_of.end());
    found.insert(found.end(), {then, otherwise});
    for (const named& dependent : dependent_schemas)
        found.push_back(dependent.second);
    std::erase(found, nullptr);
    return found;
}

std::vector<const node*> with_bases(const node& schema) {
    return reach(schema, &node::all_of);
}

std::vector<const node*> with_parts(const node& schema) {
    return reach(schema, &node::parts);
}

std::optional<tag> contradicted_tag(const node& schema, const json::value& value) {
    if (!value.is_object())
        return std::nullopt;
    for (const node* base : with_bases(schema)) {
        for (const auto& [name, property] : base->properties) {
            const std::span<const json::value> allowed = property->listed_values();
            const json::value* given = value.get_object().if_contains(name);
            if (given && allowed.size() == 1 && !equal(*given, allowed.front()))
                return tag{name, allowed.data()};
        }
    }
    return std::nullopt;
}

type_set possible_types(const node& schema) {
    type_set types = any_type;
    for (const node* base : with_bases(schema))
        types &= base->types;
    return types;
}

} // namespace belay::schema
