// The command hooks in Claude Code's settings files.
#pragma once

#include "matcher.hpp"

#include <chrono>
#include <map>
#include <optional>

namespace belay::command_hooks {

/// One handler of type `command`.
struct script {
    std::string event;
    command_hooks::matcher matcher;
    std::optional<command_hooks::condition> condition;

    std::string command;
    std::optional<std::vector<std::string>> arguments; ///< With these there is no shell.
    std::string shell = "sh";
    std::filesystem::path plugin_root; ///< Set if the file is a plugin's hooks/hooks.json.

    std::chrono::milliseconds timeout{};
    bool in_background = false;
    bool must_succeed = false; ///< Its own `"onFailure": "block"`.

    /// Whether the two would do the same, so that only one need run.
    bool repeats(const script& other) const;

    /// Where the command's own code may be: its program, and words that are named like a script.
    std::vector<std::filesystem::path> named_files(const std::filesystem::path& project) const;
};

/// Replaces each `${NAME}` as plain text.
std::string with_placeholders(std::string word, const std::map<std::string, std::string>& values);

/// What several files add up to.
struct settings {
    std::vector<script> scripts;
    std::map<std::string, std::string> env;
    bool disabled = false;

    std::vector<std::string> errors;   ///< Mistakes, each with its file and place.
    std::vector<std::string> warnings; ///< What Belay will not honour, likewise.

    void add(const std::filesystem::path& file, std::string_view text);
};

} // namespace belay::command_hooks
