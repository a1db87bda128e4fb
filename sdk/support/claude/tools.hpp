// Maps the names and inputs of Claude Code's tools to Belay's, and back.
#pragma once

#include "support/result.hpp"

#include <belay/json.hpp>
#include <belay/risk.hpp>

#include <vector>

namespace belay::claude {

/// What hooks get as the `plugin` of a tool that Claude Code runs.
inline constexpr std::string_view agent_name = "claude_code";

enum class conversion { none, milliseconds, output_mode };

/// A field of a tool's input, by its name on each side. `claude` is empty if only Belay has it.
struct field {
    std::string_view belay;
    std::string_view claude;
    claude::conversion conversion = conversion::none;

    bool is_path() const { return belay == "file_path" || belay == "path"; }
};

/// A tool that both sides have.
struct tool {
    std::string_view name;
    std::string_view belay_name;
    belay::risk risk;
    std::vector<field> fields;

    /// The input with the other side's names and units. Fields that the table does not have pass.
    json::object to_belay(const json::object& input) const;
    json::object to_claude(const json::object& input) const;

    /// Belay's `original`, changed as a script changed its Claude Code form to `rewritten`. What
    /// the script never saw stays, and what Belay's tool does not take is left out.
    json::object rewrite_in_belay(const json::object& original,
                                  const json::object& rewritten) const;

    /// The reverse. Fails if the change is to a field that Claude Code's tool does not have.
    result<json::object> rewrite_in_claude(const json::object& original,
                                           const json::object& rewritten) const;
};

/// Null if the other side has no such tool.
const tool* find_tool(std::string_view name);
const tool* find_belay_tool(std::string_view belay_name);

/// The names of Claude Code's built-in tools, and Belay's names for those that it has too.
std::vector<std::string> known_tool_names();

} // namespace belay::claude
