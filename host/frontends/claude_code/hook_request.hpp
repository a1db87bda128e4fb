// What Claude Code tells a hook, in Belay's terms.
#pragma once

#include "gate/tool_hooks.hpp"
#include "model/reply.hpp"
#include "support/claude/tools.hpp"

namespace belay::frontends {

/// The id of each session that `belay hook` stores begins with this.
inline constexpr std::string_view claude_session_prefix = "claude-";

class hook_request {
public:
    /// Fails unless it has all that its event needs.
    static result<hook_request> parse(std::string_view text);

    /// False for the events that Belay has no hook for.
    bool is_handled() const;

    std::string_view event() const { return text_field(fields_, "hook_event_name"); }
    std::string_view tool_name() const { return text_field(fields_, "tool_name"); }
    const json::object& fields() const { return fields_; }

    /// The agent's project: CLAUDE_PROJECT_DIR, or else its working directory.
    std::string project() const;

    /// Belay's id for the agent's session. It is safe as a file name.
    std::string session_id() const;

    // The rest is for the tool events.

    /// Its paths are made absolute from the agent's working directory, which need not be the
    /// workspace.
    model::tool_call call() const;

    /// The agent's input with the changes that hooks have made to the call's.
    result<json::object> rewritten_input(const json::object& input) const;

    /// A search names its files in `data.paths`, so that a guard can take some out.
    gate::tool_output output(const std::filesystem::path& workspace) const;

    /// The agent's `tool_response`, with this text in place of its own.
    json::value response_with(std::string_view text) const;

private:
    explicit hook_request(json::object fields) : fields_(std::move(fields)) {}
    std::filesystem::path working_folder() const;

    json::object fields_;
};

} // namespace belay::frontends
