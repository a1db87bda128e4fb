// A project's instructions for agents, such as AGENTS.md.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace belay::environment {

struct instruction_options {
    std::vector<std::string> file_names; ///< In each folder, the first that exists is read.
    std::vector<std::filesystem::path> private_paths;
};

struct instructions {
    std::string text;     ///< For the model. Empty if there are none.
    std::string problems; ///< For the user: a line for each file that was cut or not read.
};

/// Reads the folders from the root of the git checkout down to the workspace.
instructions read_instructions(const std::filesystem::path& workspace,
                               const instruction_options& options);

} // namespace belay::environment
