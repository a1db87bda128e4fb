// The five tools. Each takes input that fits its schema, with absolute paths.
#pragma once

#include "scope.hpp"

#include <belay/call.hpp>

#include <stop_token>

namespace belay::files {

tool_result read_file(const scope& where, const json::object& input, const std::stop_token& stop);
tool_result glob(const scope& where, const json::object& input, const std::stop_token& stop);
tool_result grep(const scope& where, const json::object& input, const std::stop_token& stop);

/// What write_file or edit_file would do.
struct file_change {
    std::filesystem::path target;      ///< Resolved.
    std::optional<std::string> before; ///< Nothing for a new file.
    std::string after{};
    std::size_t replacements = 0;
    bool has_unseen_change = false; ///< `before` holds one, which an edit keeps.
};

/// These change nothing. Their failure messages do not name the file.
result<file_change> plan_write(const scope& where, const json::object& input);
result<file_change> plan_edit(const scope& where, const json::object& input);

/// The change as a unified diff.
std::string describe(const scope& where, const file_change& change);

using change_planner = result<file_change>(const scope&, const json::object&);

/// The diff for the person who approves the call, or why the call will fail.
std::string preview_change(const scope& where, change_planner& plan, tool_call& call);

/// Fails if the file has changed since the model saw it, or since the approved preview.
tool_result apply_change(const scope& where, change_planner& plan, tool_call& call);

} // namespace belay::files
