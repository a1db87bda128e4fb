// The guard: one verdict for a command line, and labels for the commands in an output.
#pragma once

#include "policy/approvals.hpp"
#include "policy/patterns.hpp"

#include <belay/answer.hpp>

namespace belay::shell_guard {

class guard {
public:
    /// From the plugin's config. Fails with a line for each mistake.
    static result<guard> create(const json::object& config);

    /// Always has a risk. It has a decision only where one of the operator's patterns applies.
    verdict judge(std::string_view command_line, const workspace_probe& workspace) const;

    /// Sets `risk` in each object that has a string `command`, unless the schema forbids it there.
    /// False if there is no such object.
    bool label(json::value& output, const json::value& schema) const;

private:
    std::optional<verdict> check_patterns(const std::vector<part>& parts) const;
    bool allows(const std::vector<part>& parts) const;

    std::unique_ptr<program_table> programs_;
    std::vector<pattern> allow_;
    std::vector<pattern> ask_;
    std::vector<pattern> deny_;
    bool approves_named_files_ = false;
};

} // namespace belay::shell_guard
