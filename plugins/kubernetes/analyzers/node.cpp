#include "analyzers/rules.hpp"

namespace belay::kubernetes {
namespace {

/// A node that an autoscaler removes, or that has just joined, is expected not to be ready.
bool is_leaving_or_joining(const json::value& node, std::string_view fault, object_cache& cache) {
    const json::array& taints = list_at(node, "spec.taints");
    const bool starts = fault == "network_not_ready" ||
                        mentions(text_at(condition_of(node, "Ready"), "message"),
                                 {"may not have completed yet", "not yet initialized"});
    return is_terminating(node) ||
           item_with(taints, "key", "ToBeDeletedByClusterAutoscaler").is_object() ||
           (starts && is_younger_than(2min, node, cache));
}

/// Of the network plugin, node-problem-detector and the clouds' own agents.
bool reports_problem(const json::value& condition) {
    const std::string_view type = text_at(condition, "type");
    if (type.ends_with("Ready"))
        return type != "Ready" && text_at(condition, "status") == "False";
    return text_at(condition, "status") == "True" &&
           mentions(type, {"Unavailable", "Unhealthy", "Problem", "Deadlock", "Readonly",
                           "ReadOnly", "Corrupt", "Frequent"});
}

} // namespace

void check_sandboxes(const json::value& node, diagnosis& found, object_cache& cache) {
    const object_list& pods = cache.list("Pod", "");
    if (!pods.is_complete())
        found.gaps.emplace_back(title_of(node), "pods",
                                pods.error ? pods.error->message : "Only some were read.");
    for (const json::value* pod : pods.items) {
        if (text_at(*pod, "spec.nodeName") != name_of(node) ||
            text_at(*pod, "status.phase") != "Pending")
            continue;
        const diagnosis setup = diagnose_setup(*pod, cache);
        if (const finding* blocked = setup.find(cause::start_blocked))
            found.merge({.unexplained = {blocked->seen.front()}});
        else if (auto gap = cache.missing_events(*pod))
            found.merge({.gaps = {std::move(*gap)}});
    }
}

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
    } else {
        for (const json::value& condition : list_at(node, "status.conditions"))
            if (reports_problem(condition))
                found.unexplained.push_back(observe_condition(node, text_at(condition, "type")));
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
