// The scheduler's predicates, each for one pod and one node.
#pragma once

#include "engine/object_cache.hpp"

namespace belay::kubernetes {

bool matches_node_selector(const json::value& spec, const json::value& node);
bool matches_node_affinity(const json::value& spec, const json::value& node);
bool is_cordoned_for(const json::value& spec, const json::value& node);
bool is_control_plane(const json::value& node);

/// The taints that keep the pod off the node, except the one that marks a cordon.
objects untolerated_taints(const json::value& spec, const json::value& node);

/// Whether the pod's required anti-affinity, to pods of its own namespace, excludes all the nodes.
bool anti_affinity_excludes(const json::value& pod, const objects& nodes, object_cache& cache);

} // namespace belay::kubernetes
