// From JSON to a C++ type, with errors that name the field. Include <belay/typed.hpp>.
#pragma once

#include <belay/typed/fields.hpp>

#include <limits>
#include <set>
#include <stdexcept>

namespace belay::detail {

/// `field` is a path such as `steps[2].title`.
inline void require(bool holds, const std::string& field, std::string_view problem) {
    if (!holds)
        throw std::invalid_argument(field + ": " + std::string(problem));
}

inline std::string member_path(const std::string& parent, std::string_view name) {
    return parent + (parent.empty() ? "" : ".") + std::string(name);
}

template <class T>
T parse_value(const json::value& value, const std::string& field);

template <class T>
T parse_struct(const json::object& fields, const std::string& field) {
    T parsed{};
    std::set<std::string_view> known;
    for_each_member(parsed, [&]<class Member>(std::string_view name, Member& member) {
        known.insert(name);
        if (const json::value* given = fields.if_contains(name))
            member = parse_value<Member>(*given, member_path(field, name));
        else
            require(!options_of<T>(name).required, member_path(field, name), "it is required");
    });
    for (const auto& given : fields)
        require(known.contains(given.key()), member_path(field, given.key()), "no such field");
    return parsed;
}

template <class T>
T parse_number(const json::value& value, const std::string& field) {
    boost::system::error_code error;
    const T number = value.to_number<T>(error);
    using limits = std::numeric_limits<T>;
    if (error && limits::is_integer)
        require(false, field,
                "expected an integer from " + std::to_string(limits::min()) + " to " +
                    std::to_string(limits::max()));
    require(!error, field, "expected a number");
    return number;
}

template <class T>
T parse_enum(const json::value& value, const std::string& field) {
    std::optional<T> found;
    boost::mp11::mp_for_each<boost::describe::describe_enumerators<T>>([&](auto enumerator) {
        if (value.is_string() && value.get_string() == enumerator.name)
            found = enumerator.value;
    });
    if (found)
        return *found;
    throw std::invalid_argument(field + ": expected one of " +
                                json::serialize(enumerator_names<T>()));
}

template <class T>
T parse_vector(const json::value& value, const std::string& field) {
    require(value.is_array(), field, "expected an array");
    const auto item_path = [&](std::size_t index) {
        return field + '[' + std::to_string(index) + ']';
    };
    T items;
    for (const json::value& item : value.get_array())
        items.push_back(parse_value<typename T::value_type>(item, item_path(items.size())));
    return items;
}

template <class T>
T parse_map(const json::object& entries, const std::string& field) {
    T items;
    for (const auto& entry : entries)
        items.emplace(
            std::string(entry.key()),
            parse_value<typename T::mapped_type>(entry.value(), member_path(field, entry.key())));
    return items;
}

template <class T>
T parse_value(const json::value& value, const std::string& field) {
    if constexpr (std::is_same_v<T, json::value>) {
        return value;
    } else if constexpr (std::is_same_v<T, bool>) {
        require(value.is_bool(), field, "expected true or false");
        return value.get_bool();
    } else if constexpr (std::is_arithmetic_v<T>) {
        return parse_number<T>(value, field);
    } else if constexpr (is_text<T>) {
        require(value.is_string(), field, "expected a string");
        return T(std::string_view(value.get_string()));
    } else if constexpr (std::is_enum_v<T>) {
        return parse_enum<T>(value, field);
    } else if constexpr (is_a<T, std::optional>) {
        return value.is_null() ? T() : T(parse_value<typename T::value_type>(value, field));
    } else if constexpr (is_a<T, std::vector>) {
        return parse_vector<T>(value, field);
    } else {
        require(value.is_object(), field, "expected an object");
        if constexpr (is_a<T, std::map>)
            return parse_map<T>(value.get_object(), field);
        else
            return parse_struct<T>(value.get_object(), field);
    }
}

} // namespace belay::detail
