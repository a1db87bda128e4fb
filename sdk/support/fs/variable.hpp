// This process's environment variables.
#pragma once

#include <cstdlib>
#include <string_view>

namespace belay::support {

/// Valid until the environment changes.
inline std::string_view variable(const char* name, std::string_view if_unset = "") {
    const char* value = std::getenv(name);
    return value ? value : if_unset;
}

} // namespace belay::support
