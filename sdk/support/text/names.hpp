// Names that every model server accepts for a tool, and that are safe as file names.
#pragma once

#include <algorithm>
#include <cctype>
#include <string_view>

namespace belay::support {

/// An ASCII letter or digit, _ or -.
inline bool is_name_character(unsigned char byte) {
    return (byte < 0x80 && std::isalnum(byte) != 0) || byte == '_' || byte == '-';
}

/// One to `max_bytes` such characters.
inline bool is_plain_name(std::string_view text, std::size_t max_bytes) {
    return !text.empty() && text.size() <= max_bytes &&
           std::ranges::all_of(text, is_name_character);
}

} // namespace belay::support
