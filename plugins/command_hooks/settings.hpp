// The command hooks in Claude Code's settings files.
#pragma once

#include "script.hpp"

namespace belay::command_hooks {

/// The merged settings of several files.
struct settings {
    std::vector<script> scripts;
    std::map<std::string, std::string> env;
    bool disabled = false;

    std::vector<std::string> errors;   ///< Mistakes, each with its file and place.
    std::vector<std::string> warnings; ///< What Belay will not honour, likewise.

    void add(const std::filesystem::path& file, std::string_view text);
};

} // namespace belay::command_hooks
