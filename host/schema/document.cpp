#include "schema/document.hpp"

#include "schema/pointer.hpp"

#include <boost/url/parse.hpp>
#include <boost/url/url.hpp>

#include <algorithm>
#include <array>

namespace belay::schema {
namespace {

namespace urls = boost::urls;

constexpr std::string_view root_uri = "belay://schema/root";

constexpr auto keywords_of_schemas = std::to_array<std::string_view>(
    {"additionalItems", "additionalProperties", "allOf", "anyOf", "contains", "else", "if", "items",
     "not", "oneOf", "prefixItems", "propertyNames", "then", "unevaluatedItems",
     "unevaluatedProperties"});

constexpr auto keywords_of_maps =
    std::to_array<std::string_view>({"$defs", "definitions", "dependencies", "dependentSchemas",
                                     "patternProperties", "properties"});

struct address {
    std::string resource;
    std::string fragment;
};

/// The fragment need not be valid URI syntax: generators write `#/$defs/Page[Item]` unescaped.
address locate(std::string_view reference, const std::string& base) {
    const std::string_view resource = reference.substr(0, reference.find('#'));
    const std::string_view fragment =
        reference.substr(std::min(resource.size() + 1, reference.size()));

    address found{std::string(resource.empty() ? base : resource), std::string(fragment)};
    if (const auto encoded = urls::make_pct_string_view(fragment))
        found.fragment = encoded->decode();
    const auto from = urls::parse_uri(base);
    const auto relative = urls::parse_uri_reference(resource);
    urls::url whole;
    if (!resource.empty() && from && relative && urls::resolve(*from, *relative, whole))
        found.resource = whole.buffer();
    return found;
}

} // namespace

void for_each_subschema(const json::object& schema,
                        const std::function<void(const json::value&, const std::string&)>& visit) {
    for (const auto& [name, value] : schema) {
        const std::string_view keyword = name;
        const std::string pointer = child_pointer("", keyword);
        if (std::ranges::count(keywords_of_maps, keyword) != 0) {
            for (const auto& member : object_field(schema, keyword))
                visit(member.value(), child_pointer(pointer, member.key()));
        } else if (std::ranges::count(keywords_of_schemas, keyword) != 0) {
            visit(value, pointer);
            const json::array& list = array_field(schema, keyword);
            for (std::size_t index = 0; index < list.size(); ++index)
                visit(list[index], child_pointer(pointer, index));
        }
    }
}

document::document(const json::value& root) {
    if (const json::object* keywords = root.if_object())
        ignores_siblings_ =
            text_field(*keywords, "$schema").find("/draft-0") != std::string_view::npos;
    named_.emplace(root_uri, &root);
    index(root, {"", std::string(root_uri)});
}

void document::index(const json::value& schema, place here) {
    const json::object* keywords = schema.if_object();
    if (!keywords) {
        places_.emplace(&schema, std::move(here));
        return;
    }
    if (const std::string_view id = text_field(*keywords, "$id"); !id.empty()) {
        const address own = locate(id, here.base);
        here.base = own.resource;
        named_.emplace(own.fragment.empty() ? own.resource : own.resource + '#' + own.fragment,
                       &schema);
    }
    for (const std::string_view keyword : {"$anchor", "$dynamicAnchor"})
        if (const std::string_view anchor = text_field(*keywords, keyword); !anchor.empty())
            named_.emplace(fmt::format("{}#{}", here.base, anchor), &schema);
    places_.emplace(&schema, here);
    for_each_subschema(*keywords, [&](const json::value& below, const std::string& pointer) {
        index(below, {here.pointer + pointer, here.base});
    });
}

result<const json::value*> document::resolve(const json::value& holder,
                                             std::string_view reference) {
    const address wanted = locate(reference, places_.at(&holder).base);
    const bool is_pointer = wanted.fragment.empty() || wanted.fragment.starts_with('/');
    if (const auto anchor = named_.find(wanted.resource + '#' + wanted.fragment);
        !is_pointer && anchor != named_.end())
        return anchor->second;

    const auto resource = named_.find(wanted.resource);
    if (resource == named_.end())
        return fail("the remote reference \"{}\" is not supported; copy its target into $defs",
                    reference);
    boost::system::error_code missing;
    const json::value* target = resource->second->find_pointer(wanted.fragment, missing);
    if (!target)
        return fail("the reference \"{}\" leads to nothing in this schema", reference);
    // It may lie under a keyword that is not JSON Schema's, such as OpenAPI's `components`.
    if (!places_.contains(target))
        index(*target, {pointer_to(*resource->second) + wanted.fragment, wanted.resource});
    return target;
}

const std::string& document::pointer_to(const json::value& schema) const {
    return places_.at(&schema).pointer;
}

} // namespace belay::schema
