// Reading Kubernetes objects. Any field may be missing or of another type, and then reads as empty.
#pragma once

#include "support/json/fields.hpp"

#include <algorithm>
#include <chrono>
#include <initializer_list>
#include <optional>
#include <string>

namespace belay::kubernetes {

using instant = std::chrono::sys_seconds;

/// These two also read what YAML tools make of a value: "127", "yes".
std::int64_t number_at(const json::value& root, std::string_view path, std::int64_t fallback = 0);
bool true_at(const json::value& root, std::string_view path);

/// An RFC 3339 time, to the second.
std::optional<instant> parse_time(const std::string& text);
std::optional<instant> time_at(const json::value& root, std::string_view path);
std::string time_text(instant time);

/// A string as it is, null as nothing, and the rest as JSON.
std::string plain_text(const json::value& value);

/// The first item whose `key` is `wanted`, or null.
const json::value& item_with(const json::array& items, std::string_view key,
                             std::string_view wanted);

inline std::string_view name_of(const json::value& object) {
    return text_at(object, "metadata.name");
}

/// "Pod/checkout-1".
std::string title_of(const json::value& object);

/// The entry of `status.conditions` with this type, or null. A Gateway API route has conditions for
/// each of its parents instead, and one of those counts if it is False.
const json::value& condition_of(const json::value& object, std::string_view type);
bool condition_holds(const json::value& object, std::string_view type);

/// The owner that manages the object, or null.
const json::value& controller_of(const json::value& object);

/// Whether an owner reference means this very object, and not an earlier one of its name.
bool refers_to(const json::value& reference, const json::value& object);

bool mentions(std::string_view text, std::initializer_list<std::string_view> parts);

template <class T>
bool is_one_of(const T& value, std::initializer_list<std::type_identity_t<T>> choices) {
    return std::ranges::find(choices, value) != choices.end();
}

} // namespace belay::kubernetes
