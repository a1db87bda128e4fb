// Conversions at the edge of the C ABI.
#pragma once

#include <belay/abi/call.h>
#include <belay/json.hpp>

namespace belay::detail {

inline belay_bytes to_bytes(std::string_view text) {
    return {text.data(), text.size()};
}

inline std::string_view to_view(belay_bytes bytes) {
    return {bytes.data, static_cast<std::size_t>(bytes.size)};
}

inline json::object parse_object(std::string_view text) {
    json::parse_options options;
    options.max_depth = 256; // More than the host's own limit plus the payload's wrapping.
    return std::move(json::parse(text, {}, options).as_object());
}

} // namespace belay::detail
