// Which settings of a git config file can make git run a program. No I/O.
#pragma once

#include <string>
#include <string_view>

namespace belay::sandbox {

/// The config with every key renamed that names a program or includes another file.
std::string disable_git_programs(std::string_view config);

struct plain_git_config {
    std::string text;     ///< The settings that are known to run nothing, such as user.name.
    bool is_whole = true; ///< The config had no others.
};

plain_git_config plain_git_settings(std::string_view config);

} // namespace belay::sandbox
