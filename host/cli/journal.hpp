// What the `journal` commands share.
#pragma once

#include "cli/commands.hpp"

#include <filesystem>

namespace belay::cli {

command list_command();
command show_command();
command verify_command();
command recheck_command();
command report_command();
command cost_command();
command prune_command();

inline option sessions_option(std::vector<std::string>& target) {
    return {"SESSION", "", "Ids or files; all stored sessions by default", &target};
}

inline option json_option(bool& target) {
    return {"--json", "", "Print one JSON value", &target};
}

/// The files of these ids or paths, each once; of every stored session if there are none.
result<std::vector<std::filesystem::path>> journals_named(const std::vector<std::string>& sessions);

/// For a command that never waits.
task<int> at_once(std::function<int()> work);

} // namespace belay::cli
