// A deployment's hooks and permissions, applied to Claude Code's tools in place of its own.
#pragma once

#include "plugin/external_instance.hpp"
#include "runtime/deployment.hpp"

namespace belay::frontends {

/// For a manifest's `foreign_tools`: every name of a built-in tool, and the name that hooks see.
std::map<std::string, std::string> claude_tool_names();

class claude_policy {
public:
    /// `tools` may have either side's names; the gate uses Belay's, if there is one. The manifest
    /// may use either, if it was loaded with them as `foreign_tools`. `project` has the settings
    /// that run the hook, which no tool may change.
    claude_policy(const runtime::deployment& deployed, std::span<const std::string> tools,
                  const std::filesystem::path& project);
    claude_policy(const claude_policy&) = delete;

    gate::policy rules() const {
        return {offered_, permissions_, boundaries_, secrets_, claude_.name()};
    }

private:
    void protect_settings(const std::filesystem::path& project);

    plugin::external_instance claude_;
    gate::registry offered_;
    manifest::permissions permissions_;
    sandbox::boundaries boundaries_;
    const journal::secret_mask& secrets_;
};

} // namespace belay::frontends
