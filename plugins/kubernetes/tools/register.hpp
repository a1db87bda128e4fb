// Offers the tools to the host.
#pragma once

#include "cluster/configured_cluster.hpp"
#include "tools/tools.hpp"

#include <belay/instance.hpp>

namespace belay::kubernetes {

/// Adds `tools`, then those of `read_tools()`, then delete_pod. Also adds the PreToolUse hook.
void add_tools(instance& plugin, const std::shared_ptr<configured_cluster>& configured,
               std::vector<read_tool> tools);

/// For the PostToolUse hook of the manifest's `entry`. Small models name the namespace once and
/// then leave it out, so a session keeps the last one. Tools cannot store it: they run in parallel.
void remember_namespace(post_tool_use& done, std::string_view entry);

} // namespace belay::kubernetes
