// How a command is run, given the config and the risk that it was admitted under. No I/O.
#pragma once

#include <belay/process.hpp>
#include <belay/risk.hpp>

namespace belay::shell {

struct settings {
    std::string workspace;
    bool sandboxed = true;
    bool network = true;
    std::vector<std::string> writable{};
    std::vector<std::string> expose{};
    std::map<std::string, std::string> env{};

    /// How many GIT_CONFIG_KEY_n variables the operator has set; ours come after them.
    int git_overrides = 0;
};

process_options process_for(std::string_view command, risk admitted, const settings& config);

/// For a person who is asked to approve the command.
std::string preview_of(std::string_view command, risk admitted, const settings& config);

} // namespace belay::shell
