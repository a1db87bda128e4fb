// What providers need, besides the JSON readers, to assemble a reply.
#pragma once

#include "support/json/fields.hpp"

#include <fmt/core.h>

#include <string>

namespace belay::model {

/// Appends to a string field, which need not exist yet.
inline void extend_field(json::object& object, std::string_view key, std::string_view text) {
    json::value& field = object[key];
    (field.is_string() ? field.get_string() : field.emplace_string()).append(text);
}

/// Sixteen hex digits (FNV-1a) that are the same in every build, as journals need.
inline std::string fingerprint(std::string_view text) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const unsigned char byte : text)
        hash = (hash ^ byte) * 0x100000001b3;
    return fmt::format("{:016x}", hash);
}

} // namespace belay::model
