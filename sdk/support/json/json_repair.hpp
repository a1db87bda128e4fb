// JSON as programs in JavaScript write it.
#pragma once

#include <string>

namespace belay::support {

/// They cut text in the middle of an emoji, and write the half as an escape, which Boost.JSON
/// refuses. Gives the JSON text with U+FFFD for each such half.
std::string without_lone_surrogates(std::string text);

} // namespace belay::support
