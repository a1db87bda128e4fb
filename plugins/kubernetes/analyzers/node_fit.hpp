// The scheduler's predicates, each for one pod and one node.
#pragma once

#include "engine/object_cache.hpp"

namespace belay::kubernetes {

bool matches_node_selector(const json::value& spec, const json::value& node);
bool selector_matches_any(const json::value& spec, const objects& nodes);
bool matches_node_affinity(const json::value& spec, const json::value& node);
bool is_cordoned_for(const json::value& spec, const json::value& node);
bool is_control_plane(const json::value& node);

/// The taints that keep the pod off the node, except the one that marks a cordon.
objects untolerated_taints(const json::value& spec, const json::value& node);

/// Whether the node is tainted for a GPU that the pod does not use.
bool is_kept_for_gpu_pods(const json::value& spec, const json::value& node);

/// False if the taint marks a node that starts, fails or leaves, or that is kept for the system or
/// for a GPU that the pod does not use.
bool is_fit_to_tolerate(const json::value& spec, const json::value& taint);

/// Whether the pod would fit if the node were empty. True if the node's size is not known.
bool is_large_enough(const json::value& spec, const json::value& node);

/// The PersistentVolumes of a pod's claims.
struct bound_volumes {
    objects items{};
    bool are_all_read = true;

    bool allow(const json::value& node) const;
};

bound_volumes volumes_of(const json::value& pod, object_cache& cache);

/// Whether the pod's required anti-affinity, to pods of its own namespace, excludes all the nodes.
bool anti_affinity_excludes(const json::value& pod, const objects& nodes, object_cache& cache);

} // namespace belay::kubernetes
