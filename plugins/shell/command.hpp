// How a command is run, given the config and what the gate admitted it as.
#pragma once

#include <belay/process.hpp>
#include <belay/risk.hpp>

#include <filesystem>

namespace belay::shell {

struct settings {
    std::string workspace;
    bool sandboxed = true;
    std::optional<bool> network{}; ///< If it is not set, each call's consent decides.
    std::vector<std::string> writable{};
    std::vector<std::string> expose{};
    std::map<std::string, std::string> env{};       ///< The operator's. They win over all others.
    std::map<std::string, std::string> inherited{}; ///< From Belay's own environment.
    std::filesystem::path cache{};                  ///< This workspace's; empty if there is none.
};

struct admitted_command {
    std::string text;
    belay::risk risk = risk::unknown;
    bool network = false; ///< After applying the config.
};

/// For a command that may write, this also makes the cache folder.
process_options process_for(const admitted_command& command, const settings& config);

/// For a person who is asked to approve the command.
std::string preview_of(const admitted_command& command, bool in_background, const settings& config);

} // namespace belay::shell
