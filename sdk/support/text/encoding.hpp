// Whether a file that people write was saved as UTF-8.
#pragma once

#include "support/result.hpp"

#include <string_view>

namespace belay::support {

/// Fails unless all the bytes are UTF-8 text. The message does not name the file.
result<void> check_is_utf8(std::string_view bytes);

} // namespace belay::support
