#include "schema/values.hpp"

#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <unordered_map>

namespace belay::schema {
namespace {

enum : type_set {
    string_type = 1,
    integer_type = 2,
    fraction_type = 4,
    boolean_type = 8,
    array_type = 16,
    object_type = 32,
    null_type = 64
};

struct named_type {
    std::string_view name;
    std::string_view phrase;
    type_set types;
};

constexpr std::array<named_type, 7> named_types{{
    {"string", "a string", string_type},
    {"number", "a number", integer_type | fraction_type},
    {"integer", "an integer", integer_type},
    {"boolean", "a boolean", boolean_type},
    {"array", "an array", array_type},
    {"object", "an object", object_type},
    {"null", "null", null_type},
}};

bool is_whole(long double number) {
    return std::isfinite(number) && std::trunc(number) == number;
}

std::size_t mix(std::size_t seed, std::size_t more) {
    const std::size_t product = (seed + more + 1) * 0x9E3779B97F4A7C15;
    return product ^ (product >> 29);
}

/// Equal values have equal hashes.
std::size_t hash_of(const json::value& value, std::int64_t& work_left) {
    constexpr std::hash<std::string_view> hash_text;
    work_left -= 8;
    std::size_t hash = type_of(value);
    if (const json::string* text = value.if_string()) {
        work_left -= std::ssize(*text) / 16;
        hash = hash_text(*text);
    } else if (value.is_number()) {
        hash = std::hash<double>()(static_cast<double>(number_of(value)));
    } else if (const bool* flag = value.if_bool()) {
        hash += *flag ? 1 : 0;
    } else if (const json::array* items = value.if_array()) {
        for (const json::value& item : *items)
            hash = mix(hash, hash_of(item, work_left));
    } else if (const json::object* members = value.if_object()) {
        for (const auto& member : *members)
            hash += mix(hash_text(member.key()), hash_of(member.value(), work_left));
    }
    return hash;
}

} // namespace

type_set parse_type(std::string_view name) {
    const auto* found = std::ranges::find(named_types, name, &named_type::name);
    return found == named_types.end() ? 0 : found->types;
}

type_set type_of(const json::value& value) {
    switch (value.kind()) {
    case json::kind::string:
        return string_type;
    case json::kind::int64:
    case json::kind::uint64:
        return integer_type;
    case json::kind::double_:
        return is_whole(value.get_double()) ? integer_type : fraction_type;
    case json::kind::bool_:
        return boolean_type;
    case json::kind::array:
        return array_type;
    case json::kind::object:
        return object_type;
    default:
        return null_type;
    }
}

std::string describe_types(type_set types) {
    std::string text;
    for (const named_type& type : named_types) {
        if ((types & type.types) == type.types) {
            text.append(text.empty() ? "" : " or ").append(type.phrase);
            types &= ~type.types;
        }
    }
    return text.empty() ? "no value" : text;
}

std::string describe_value(const json::value& value) {
    constexpr std::size_t longest_quote = 120;
    if (value.is_structured())
        return describe_types(type_of(value));
    if (const json::string* text = value.if_string(); text && text->size() > longest_quote)
        return "a string of " + support::count_of(count_characters(*text), "character");
    return support::to_json_text(value);
}

long double number_of(const json::value& number) {
    if (number.is_int64())
        return number.get_int64();
    if (number.is_uint64())
        return number.get_uint64();
    return number.get_double();
}

bool is_multiple(long double number, long double divisor) {
    if (is_whole(divisor))
        return std::fmod(number, divisor) == 0;
    // A decimal fraction has no exact binary form, so allow for the rounding of both numbers.
    const auto quotient = static_cast<double>(number / divisor);
    const double slack = 4 * std::numeric_limits<double>::epsilon() * std::abs(quotient);
    return std::isfinite(quotient) && std::abs(quotient - std::round(quotient)) <= slack;
}

std::size_t count_characters(std::string_view utf8) {
    return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xC0) != 0x80; });
}

bool equal(const json::value& left, const json::value& right) {
    if (left.is_number() && right.is_number())
        return number_of(left) == number_of(right);
    if (left.is_array() && right.is_array())
        return std::ranges::equal(left.get_array(), right.get_array(), equal);
    if (!left.is_object() || !right.is_object())
        return left == right;
    return left.get_object().size() == right.get_object().size() &&
           std::ranges::all_of(left.get_object(), [&](const json::key_value_pair& member) {
               const json::value* other = right.get_object().if_contains(member.key());
               return other && equal(member.value(), *other);
           });
}

std::optional<std::pair<std::size_t, std::size_t>> find_repeat(const json::array& items,
                                                               std::int64_t& work_left) {
    std::unordered_multimap<std::size_t, std::size_t> seen;
    for (std::size_t index = 0; index < items.size() && work_left >= 0; ++index) {
        const std::size_t hash = hash_of(items[index], work_left);
        for (auto [earlier, end] = seen.equal_range(hash); earlier != end; ++earlier) {
            work_left -= 8;
            if (equal(items[earlier->second], items[index]))
                return std::pair(earlier->second, index);
        }
        seen.emplace(hash, index);
    }
    return std::nullopt;
}

} // namespace belay::schema
