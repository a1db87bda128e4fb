// JSON Pointers (RFC 6901).
#pragma once

#include <string>
#include <string_view>

namespace belay::schema {

/// The pointer to a member of the object at `parent`.
inline std::string child_pointer(std::string parent, std::string_view key) {
    parent += '/';
    for (const char letter : key) {
        if (letter == '~' || letter == '/')
            parent += letter == '~' ? "~0" : "~1";
        else
            parent += letter;
    }
    return parent;
}

inline std::string child_pointer(const std::string& parent, std::size_t index) {
    return parent + '/' + std::to_string(index);
}

inline std::string_view parent_pointer(std::string_view pointer) {
    return pointer.substr(0, pointer.empty() ? 0 : pointer.rfind('/'));
}

/// Whether `pointer` is `parent` or leads into it.
inline bool points_within(std::string_view pointer, std::string_view parent) {
    return pointer.starts_with(parent) &&
           (pointer.size() == parent.size() || pointer[parent.size()] == '/');
}

} // namespace belay::schema
