// Finds the commands whose well-known name would start a program that the project brings.
#pragma once

#include "inspect/working_folders.hpp"

namespace belay::shell_guard {

class project_code_check {
public:
    /// `search_path` is the PATH that commands inherit.
    project_code_check(std::filesystem::path workspace, std::string_view search_path);

    /// `unknown` if the program or its interpreter is in the workspace, or is a version manager's
    /// shim that a file of the project redirects; or if it is git in a bare repository there.
    finding rate(const part& command, const working_folders& folders) const;

private:
    std::filesystem::path find_program(const std::string& name,
                                       const std::filesystem::path& folder) const;
    finding rate_program(const std::filesystem::path& program, const std::filesystem::path& folder,
                         bool is_folder_known) const;

    /// A workspace such as the home folder or `/` holds the user's own programs.
    bool is_in_project(const std::filesystem::path& path) const;

    std::filesystem::path workspace_;
    std::vector<std::filesystem::path> search_path_;
    bool may_find_project_code_ = false;
};

} // namespace belay::shell_guard
