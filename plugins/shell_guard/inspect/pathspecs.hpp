// The pathspecs that narrow what a git command prints.
#pragma once

#include "analyze/parts.hpp"

#include <filesystem>

namespace belay::shell_guard {

/// In doubt, they select more files than git would.
class pathspecs {
public:
    pathspecs() = default;
    explicit pathspecs(const part& command);

    /// Whether they can select a file that is not below any of the command's operands.
    bool needs_whole_checkout() const { return has_patterns_; }

    /// Both paths are resolved. `folder` is where git runs.
    bool selects(const std::filesystem::path& file, const std::filesystem::path& folder) const;

private:
    std::vector<std::string> includes_;
    std::vector<std::string> excludes_;
    bool has_patterns_ = false;
};

} // namespace belay::shell_guard
