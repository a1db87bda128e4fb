#include "analyzers/rules.hpp"

namespace belay::kubernetes {
namespace {

/// A node that an autoscaler removes, or that has just joined, is expected not to be ready.
bool is_leaving_or_joining(const json::value& node, std::string_view fault, object_cache& cache) {
    const json::array& taints = list_at(node, "spec.taints");
    return is_terminating(node) ||
           item_with(taints, "key", "ToBeDeletedByClusterAutoscaler").is_object() ||
           (fault == "network_not_ready" && is_younger_than(2min, node, cache));
}

} // namespace

diagnosis analyze_node(const json::value& node, object_cache& cache) {
    const json::value& ready = condition_of(node, "Ready");
    const std::string_view state = text_at(ready, "status");
    diagnosis found;
    const auto add = [&](cause which, std::string_view subcause, std::string_view condition) {
        finding fault = make_finding(node, which, subcause, {observe_condition(node, condition)});
        fault.harm = is_leaving_or_joining(node, subcause, cache) ? harm::none : harm::latent;
        found.add(std::move(fault));
        found.unhealthy = true;
    };
    if (state == "Unknown") {
        // The kubelet has stopped reporting, so the node's other conditions are stale.
        add(cause::node_not_ready, "kubelet_down", "Ready");
        return found;
    }
    if (state == "False") {
        static const subcause_keywords faults[]{
            {"runtime_down",
             {"runtime is down", "runtime status check", "PLEG is not healthy",
              "container runtime not ready"}},
            {"network_not_ready", {"NetworkPluginNotReady", "network not ready"}}};
        add(cause::node_not_ready, subcause_in(text_at(ready, "message"), faults), "Ready");
    } else if (state != "True") {
        return found;
    } else if (condition_holds(node, "NetworkUnavailable")) {
        found.unexplained.push_back(observe_condition(node, "NetworkUnavailable"));
    }
    for (const auto& [condition, subcause] : {std::pair("DiskPressure", "disk_pressure"),
                                              {"MemoryPressure", "memory_pressure"},
                                              {"PIDPressure", "pid_pressure"}})
        if (condition_holds(node, condition))
            add(cause::node_pressure, subcause, condition);
    found.ruled_out = {cause::node_not_ready, cause::node_pressure};
    found.looks_healthy = !true_at(node, "spec.unschedulable");
    return found;
}

} // namespace belay::kubernetes
