// The rules that find the cause behind a symptom. docs/kubernetes-causes.md states each in words.
#pragma once

#include "engine/diagnosis.hpp"
#include "engine/facts.hpp"

namespace belay::kubernetes {

/// Every container of a pod that is on a node. It says nothing if none has a problem.
diagnosis diagnose_containers(const json::value& pod, facts& known);

/// A pod that has no node.
diagnosis diagnose_scheduling(const json::value& pod, facts& known);

/// The pod's claims that are missing or not bound, and the latest warning about each.
evidence unbound_claims(const json::value& pod, facts& known);

diagnosis diagnose_pod(const json::value& pod, facts& known);

bool is_ready(const json::value& pod);

/// What the rules for workloads and Services need of a pod. Thousands are kept at a time.
struct pod_summary {
    explicit pod_summary(const json::value& pod);

    std::string name;
    json::object labels;
    json::value controller;
    std::optional<instant> created;
    bool ready;
    bool finished;
    bool terminating;
    json::array ports;       ///< Of all its containers.
    bool ports_known = true; ///< False if a container declares none, and so may listen on any.
    diagnosis found;         ///< Filled in by whoever needs it.
};

struct pod_list {
    std::vector<pod_summary> pods{};
    std::optional<read_error> error{};
    bool partial = false;
};

inline constexpr std::array<std::string_view, 4> workload_kinds{"Deployment", "StatefulSet",
                                                                "DaemonSet", "Job"};

/// By owner references, through the ReplicaSets for a Deployment.
bool owns(const json::value& workload, const pod_summary& pod, facts& known);

/// The pods that the workload owns or selects must have their diagnosis.
diagnosis diagnose_workload(const json::value& workload, const pod_list& candidates, facts& known);

diagnosis diagnose_service(const json::value& service, const pod_list& candidates, facts& known);

} // namespace belay::kubernetes
