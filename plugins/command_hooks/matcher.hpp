// Which calls a script is for: its group's `matcher`, and its own `if`.
#pragma once

#include "support/result.hpp"

#include <belay/json.hpp>

#include <filesystem>
#include <functional>
#include <vector>

namespace belay::command_hooks {

/// Everything, a list of exact names, or a regular expression that may match anywhere.
class matcher {
public:
    static result<matcher> compile(std::string_view text);

    /// An expression that cannot be decided matches, so that no guard is skipped.
    bool matches(std::string_view name) const;

    /// Empty unless it is a list.
    const std::vector<std::string>& names() const { return names_; }

private:
    std::vector<std::string> names_;
    std::function<bool(std::string_view)> expression_;
};

/// A permission rule, `Tool` or `Tool(specifier)`, as a filter.
class condition {
public:
    static result<condition> parse(std::string_view rule);

    /// False if only the tool's name is looked at, though the rule says more.
    bool is_understood() const;

    /// Takes Claude Code's tool name and input. Returns true when in doubt, so that the script
    /// runs.
    bool holds(std::string_view tool, const json::object& input,
               const std::filesystem::path& project) const;

private:
    std::string tool_;
    std::string specifier_;
};

/// The simple commands of a line, without their leading assignments and wrappers. It knows only
/// quotes, comments and operators, which is enough to select scripts but not for a safety check.
std::vector<std::string> simple_commands(std::string_view line);

} // namespace belay::command_hooks
