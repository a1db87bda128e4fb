// A deployment's hooks and permissions, held against Claude Code's tools in place of its own.
#pragma once

#include "runtime/deployment.hpp"

namespace belay::runtime {

class claude_policy {
public:
    /// `tools` are Claude Code's names; the gate knows each by Belay's, if it has one. The manifest
    /// may use either, if it was loaded with them as `foreign_tools`. `project` has the settings
    /// that run the hook, which no tool may change.
    claude_policy(const deployment& deployed, std::span<const std::string> tools,
                  const std::filesystem::path& project);
    claude_policy(const claude_policy&) = delete;

    gate::policy rules() const { return {offered_, permissions_, boundaries_, secrets_}; }

private:
    void protect_settings(const std::filesystem::path& project);

    gate::registry offered_;
    manifest::permissions permissions_;
    sandbox::boundaries boundaries_;
    const journal::secret_mask& secrets_;
};

} // namespace belay::runtime
