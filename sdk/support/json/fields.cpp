#include "support/json/fields.hpp"

#include <algorithm>
#include <cmath>

namespace belay {
namespace {

const json::value& null_value() {
    static const json::value null;
    return null;
}

} // namespace

const json::value& any_field(const json::object& object, std::string_view key) {
    const json::value* value = object.if_contains(key);
    return value ? *value : null_value();
}

bool flag_field(const json::object& object, std::string_view key) {
    const bool* flag = any_field(object, key).if_bool();
    return flag && *flag;
}

std::optional<double> amount_field(const json::object& object, std::string_view key) {
    constexpr double largest = 1e12;
    const json::value& value = any_field(object, key);
    const double amount = value.is_number() ? value.to_number<double>() : -1;
    if (amount < 0 || std::isnan(amount)) // Boost.JSON 1.81 reads 0e999 as NaN.
        return std::nullopt;
    return std::min(amount, largest);
}

std::int64_t count_field(const json::object& object, std::string_view key, std::int64_t fallback) {
    const auto amount = amount_field(object, key);
    return amount ? static_cast<std::int64_t>(*amount) : fallback;
}

std::size_t size_field(const json::object& object, std::string_view key, std::size_t fallback) {
    const auto amount = amount_field(object, key);
    return amount ? static_cast<std::size_t>(*amount) : fallback;
}

const json::value& value_at(const json::value& root, std::string_view path) {
    const std::size_t dot = path.find('.');
    const json::object* fields = root.if_object();
    const json::value* value = fields ? fields->if_contains(path.substr(0, dot)) : nullptr;
    if (!value)
        return null_value();
    return dot == path.npos ? *value : value_at(*value, path.substr(dot + 1));
}

std::string_view text_at(const json::value& root, std::string_view path) {
    const json::string* text = value_at(root, path).if_string();
    return text ? std::string_view(*text) : "";
}

const json::array& list_at(const json::value& root, std::string_view path) {
    static const json::array none;
    const json::array* items = value_at(root, path).if_array();
    return items ? *items : none;
}

const json::object& map_at(const json::value& root, std::string_view path) {
    static const json::object none;
    const json::object* fields = value_at(root, path).if_object();
    return fields ? *fields : none;
}

} // namespace belay
