// Repairs JSON from JavaScript programs.
#pragma once

#include <string>

namespace belay::support {

/// JavaScript can cut a string inside a surrogate pair, and Boost.JSON rejects the lone escape.
/// This replaces each with U+FFFD.
std::string without_lone_surrogates(std::string text);

} // namespace belay::support
