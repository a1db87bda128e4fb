// Offers the tools to the host.
#pragma once

#include "cluster/configured_cluster.hpp"
#include "tools/tools.hpp"

#include <belay/instance.hpp>

namespace belay::kubernetes {

/// Adds `tools`, then those of `read_tools()`, then delete_pod. Takes the PreToolUse hook.
void add_tools(instance& plugin, const std::shared_ptr<configured_cluster>& configured,
               std::vector<read_tool> tools);

} // namespace belay::kubernetes
