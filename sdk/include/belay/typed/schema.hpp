// From a C++ type to its JSON Schema. Include <belay/typed.hpp>.
#pragma once

#include <belay/typed/fields.hpp>

#include <cmath>

namespace belay::detail {

/// A member's initial value as JSON, or null if the schema should not state it. An empty string or
/// list is left out, since it may break the field's own limits.
template <class T>
json::value default_of(const T& value) {
    if constexpr (std::is_enum_v<T>) {
        return json::value(boost::describe::enum_to_string(value, ""));
    } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, json::value>) {
        return json::value(value);
    } else if constexpr (is_text<T>) {
        return value.empty() ? json::value() : json::value(std::string(value));
    } else if constexpr (is_a<T, std::optional>) {
        return value ? default_of(*value) : json::value();
    } else if constexpr (is_a<T, std::vector>) {
        json::array items;
        for (const typename T::value_type& item : value)
            if (items.emplace_back(default_of(item)).is_null())
                return nullptr;
        return items.empty() ? json::value() : json::value(std::move(items));
    } else {
        return nullptr;
    }
}

inline void add_options(json::object& schema, const field_options& options) {
    const auto add_bound = [&](const char* keyword, std::optional<double> bound) {
        if (bound && std::abs(*bound) < 1e15 && *bound == std::trunc(*bound))
            schema[keyword] = static_cast<std::int64_t>(*bound); // Avoids 5E0 for 5.
        else if (bound)
            schema[keyword] = *bound;
    };
    add_bound("minimum", options.minimum);
    add_bound("maximum", options.maximum);

    const std::string unit = text_field(schema, "type") == "string"  ? "Length"
                             : text_field(schema, "type") == "array" ? "Items"
                                                                     : "Properties";
    if (options.min_size)
        schema["min" + unit] = *options.min_size;
    if (options.max_size)
        schema["max" + unit] = *options.max_size;
    if (!options.pattern.empty())
        schema["pattern"] = options.pattern;
    if (!options.format.empty())
        schema["format"] = options.format;
    if (!options.description.empty())
        schema["description"] = options.description;
}

/// `Outer` are the structs that T is a part of.
template <class T, class... Outer>
json::object schema_for();

template <class T, class... Outer>
json::object struct_schema() {
    json::object properties;
    json::array required;
    const T defaults{};
    for_each_member(defaults, [&]<class Member>(std::string_view name, const Member& member) {
        const field_options options = options_of<T>(name);
        json::object property = schema_for<Member, T, Outer...>();
        add_options(property, options);
        if (options.required)
            required.emplace_back(name);
        else if (json::value initial = default_of(member); !initial.is_null())
            property["default"] = std::move(initial);
        properties[name] = std::move(property);
    });
    json::object schema{{"type", "object"}, {"properties", std::move(properties)}};
    if (!required.empty())
        schema["required"] = std::move(required);
    schema["additionalProperties"] = false;
    return schema;
}

template <class T, class... Outer>
json::object schema_for() {
    json::object schema;
    if constexpr (std::is_same_v<T, bool>) {
        schema["type"] = "boolean";
    } else if constexpr (std::is_arithmetic_v<T>) {
        schema["type"] = std::is_integral_v<T> ? "integer" : "number";
        if (std::is_unsigned_v<T>)
            schema["minimum"] = 0;
    } else if constexpr (is_text<T>) {
        schema["type"] = "string";
        if (std::is_same_v<T, std::filesystem::path>)
            schema["format"] = "path";
    } else if constexpr (std::is_enum_v<T>) {
        schema["type"] = "string";
        schema["enum"] = enumerator_names<T>();
    } else if constexpr (is_a<T, std::optional>) {
        schema = schema_for<typename T::value_type, Outer...>();
    } else if constexpr (is_a<T, std::vector>) {
        schema["type"] = "array";
        schema["items"] = schema_for<typename T::value_type, Outer...>();
    } else if constexpr (is_a<T, std::map>) {
        schema["type"] = "object";
        schema["additionalProperties"] = schema_for<typename T::mapped_type, Outer...>();
    } else if constexpr ((std::is_same_v<T, Outer> || ...)) {
        static_assert(
            sizeof(T) == 0,
            "A described struct cannot contain itself. Use a json::value for that member.");
    } else if constexpr (!std::is_same_v<T, json::value>) {
        schema = struct_schema<T, Outer...>();
    }
    return schema;
}

} // namespace belay::detail
