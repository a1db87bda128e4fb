// A hook script, as a settings file describes it.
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

    /// The files that may hold the command's code: its program, and arguments such as `check.py`.
    std::vector<std::filesystem::path> named_files(const std::filesystem::path& project) const;
};

/// Replaces each `${NAME}` as plain text.
std::string with_placeholders(std::string word, const std::map<std::string, std::string>& values);

} // namespace belay::command_hooks
