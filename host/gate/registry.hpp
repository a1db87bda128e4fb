// A deployment's tools and hook chain. It does not change once it is assembled.
#pragma once

#include "plugin/instance.hpp"
#include "schema/validator.hpp"

#include <array>
#include <map>
#include <set>
#include <span>

namespace belay::gate {

enum class hook_event { user_prompt_submit, pre_tool_use, post_tool_use, stop, on_event };

inline constexpr std::array<std::string_view, 5> hook_event_names{"UserPromptSubmit", "PreToolUse",
                                                                  "PostToolUse", "Stop", "OnEvent"};

/// The longest name that all model providers accept.
inline constexpr std::size_t max_tool_name_bytes = 64;

struct tool {
    std::string name; ///< With the manifest's prefix.
    plugin::instance* owner;
    plugin::listed_tool listed;
    schema::validator input;
};

struct hook {
    plugin::instance* owner;
    plugin::listed_hook listed;
    bool ignore_failure = false;

    /// The tools that the manifest's `matcher` matches, if it has one.
    std::optional<std::set<std::string, std::less<>>> tools;

    const std::string& name() const { return owner->name(); }
    bool applies_to(std::string_view tool) const { return !tools || tools->contains(tool); }
};

class registry {
public:
    /// Fails if the name is taken or unfit for a model, or the schema cannot be enforced.
    result<void> add_tool(std::string name, plugin::instance& owner, plugin::listed_tool listed);

    /// For a tool that no model is offered, so any name will do. Its schema must compile.
    void add_external_tool(plugin::instance& owner, plugin::listed_tool listed);

    /// Goes last in its event's chain.
    void add_hook(hook added);

    /// In the manifest's order.
    const std::vector<tool>& tools() const { return tools_; }
    std::vector<std::string> tool_names() const;
    const tool* find_tool(std::string_view name) const;

    const std::vector<hook>& hooks(hook_event event) const {
        return hooks_[static_cast<std::size_t>(event)];
    }

    /// Each event's hooks, in the order of `hook_event`.
    std::span<const std::vector<hook>> chains() const { return hooks_; }

private:
    std::vector<tool> tools_;
    std::map<std::string, std::size_t, std::less<>> index_by_name_;
    std::array<std::vector<hook>, hook_event_names.size()> hooks_;
};

} // namespace belay::gate
