// SHA-256.
#pragma once

#include <string>
#include <string_view>

namespace belay::support {

/// 64 hex digits in lower case, as `sha256sum` prints them. Any thread.
std::string sha256_hex(std::string_view bytes);

} // namespace belay::support
