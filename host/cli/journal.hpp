// What the `journal` commands share.
#pragma once

#include "cli/commands.hpp"

#include <filesystem>

namespace belay::cli {

command list_command();
command show_command();
command recheck_command();
command report_command();

inline option json_option(bool& target) {
    return {"--json", "", "Print one JSON value", &target};
}

/// The files of these ids or paths, each once; of every stored session if there are none.
result<std::vector<std::filesystem::path>> journals_named(const std::vector<std::string>& sessions);

/// Says what is wrong, and gives the exit code for wrong usage.
int refuse_usage(const failure& why);

/// For a command that never waits.
task<int> at_once(std::function<int()> work);

} // namespace belay::cli
