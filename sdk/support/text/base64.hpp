// Bytes as base64, with padding and no line breaks.
#pragma once

#include <boost/beast/core/detail/base64.hpp>

#include <string>
#include <string_view>

namespace belay::support {

inline std::string to_base64(std::string_view bytes) {
    namespace base64 = boost::beast::detail::base64;
    std::string text(base64::encoded_size(bytes.size()), '\0');
    base64::encode(text.data(), bytes.data(), bytes.size());
    return text;
}

} // namespace belay::support
