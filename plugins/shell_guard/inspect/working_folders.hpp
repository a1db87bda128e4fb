// The folders in which the parts of a command line may run.
#pragma once

#include "analyze/parts.hpp"

#include <filesystem>

namespace belay::shell_guard {

class working_folders {
public:
    /// Any `cd` may be skipped or fail, except one that begins the line.
    working_folders(const std::filesystem::path& start, std::string_view line,
                    const std::vector<part>& parts);

    /// Absolute. They include the effect of git's `-C`.
    std::vector<std::filesystem::path> of(const part& command) const;

    /// False if the line also enters a folder that is not written out.
    bool are_all_known() const { return are_all_known_; }

private:
    std::vector<std::filesystem::path> folders_;
    bool are_all_known_ = true;
};

} // namespace belay::shell_guard
