#include "analyzers/rules.hpp"

namespace belay::kubernetes {

diagnosis analyze_node(const json::value& node, object_cache& /*cache*/) {
    const json::value& ready = condition_of(node, "Ready");
    const std::string_view state = text_at(ready, "status");
    diagnosis found;
    const auto add = [&](cause which, std::string_view subcause, std::string_view condition) {
        finding fault = make_finding(node, which, subcause, {observe_condition(node, condition)});
        fault.harm = harm::latent;
        found.add(std::move(fault));
        found.unwell = true;
    };
    if (state == "Unknown") {
        // Its other conditions are then stale.
        add(cause::node_not_ready, "kubelet_down", "Ready");
        return found;
    }
    if (state == "False") {
        static const wording faults[]{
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
    found.looks_well = !true_at(node, "spec.unschedulable");
    return found;
}

} // namespace belay::kubernetes
