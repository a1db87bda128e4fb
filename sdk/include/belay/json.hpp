// Boost.JSON under a short name, and readers for optional fields.
#pragma once

#include <boost/json.hpp>

#include <string_view>

namespace belay {

namespace json = boost::json;

/// The field's text, or empty if it is absent or not a string. It points into `object`.
inline std::string_view text_field(const json::object& object, std::string_view key) {
    const json::value* value = object.if_contains(key);
    return value && value->is_string() ? std::string_view(value->get_string()) : "";
}

/// The field as a T, or `fallback` if it is absent or null. Throws if it is of another type.
template <class T>
T field_or(const json::object& object, std::string_view key, T fallback = {}) {
    const json::value* value = object.if_contains(key);
    return value && !value->is_null() ? json::value_to<T>(*value) : std::move(fallback);
}

/// The field, or an empty object if it is absent or not an object.
inline const json::object& object_field(const json::object& object, std::string_view key) {
    static const json::object none;
    const json::value* value = object.if_contains(key);
    return value && value->is_object() ? value->get_object() : none;
}

/// The field, or an empty array if it is absent or not an array.
inline const json::array& array_field(const json::object& object, std::string_view key) {
    static const json::array none;
    const json::value* value = object.if_contains(key);
    return value && value->is_array() ? value->get_array() : none;
}

} // namespace belay
