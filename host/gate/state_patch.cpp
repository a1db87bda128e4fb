#include "gate/state_patch.hpp"

#include <algorithm>

namespace belay::gate {
namespace {

bool is_flag(const json::value& value) {
    return value.is_bool() || value.is_null();
}

} // namespace

bool sets_only_flags(const json::object& patch) {
    return std::ranges::all_of(patch, [](const json::key_value_pair& member) {
        const json::value& value = member.value();
        return value.is_object() ? sets_only_flags(value.get_object()) : is_flag(value);
    });
}

bool patches_conflict(const json::object& first, const json::object& second) {
    return std::ranges::any_of(first, [&](const json::key_value_pair& member) {
        const json::value& one = member.value();
        const json::value* other = second.if_contains(member.key());
        if (!other)
            return false;
        if (one.is_object() && other->is_object())
            return patches_conflict(one.get_object(), other->get_object());
        return !is_flag(one) || one != *other;
    });
}

} // namespace belay::gate
