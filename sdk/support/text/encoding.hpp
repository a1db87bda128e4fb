// Whether a file that people write was saved as UTF-8.
#pragma once

#include "support/result.hpp"

#include <string_view>

namespace belay::support {

/// Fails, with the cause alone, unless all of the bytes are text in UTF-8.
result<void> check_is_utf8(std::string_view bytes);

} // namespace belay::support
