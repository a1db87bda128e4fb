// The path from a question to a runbook: a scan before the model's first turn, and the Stop hook.
#pragma once

#include "cluster/configured_cluster.hpp"
#include "engine/investigation.hpp"
#include "tools/tools.hpp"

#include <belay/instance.hpp>

namespace belay::kubernetes {

/// Gives scan_namespace the input `about`, which asks for one short answer in place of a list.
void add_about_input(read_tool& scan_tool, const std::shared_ptr<configured_cluster>& configured,
                     const engine_options& options);

void add_runbook_hooks(instance& plugin, const std::shared_ptr<configured_cluster>& configured,
                       const engine_options& options);

} // namespace belay::kubernetes
