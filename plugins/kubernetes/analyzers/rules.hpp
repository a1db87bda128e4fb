// The parts that analyzers are made of. docs/kubernetes-causes.md states the rules in words.
#pragma once

#include "analyzers/analyzers.hpp"
#include "engine/addresses.hpp"
#include "engine/container.hpp"

#include <fmt/format.h>

#include <array>

namespace belay::kubernetes {

// What can be wrong with a pod, by the stage of its life.
inline constexpr cause_set scheduling_causes{cause::not_scheduled, cause::insufficient_resources,
                                             cause::placement_mismatch};
inline constexpr cause_set placement_causes =
    scheduling_causes | cause_set{cause::volume_unbound, cause::node_not_ready};
inline constexpr cause_set start_causes{cause::volume_unbound, cause::volume_mount_failed,
                                        cause::image_pull_failed, cause::missing_config,
                                        cause::start_blocked};
inline constexpr cause_set run_causes{cause::bad_command, cause::oom_killed,
                                      cause::liveness_probe_failing, cause::app_crash,
                                      cause::readiness_probe_failing};
inline constexpr cause_set container_causes = start_causes | run_causes;
inline constexpr cause_set removal_causes{cause::evicted, cause::stuck_terminating};
inline constexpr cause_set admission_causes{cause::quota_exceeded, cause::creation_refused};
inline constexpr cause_set pod_causes = scheduling_causes | container_causes | removal_causes |
                                        admission_causes | cause_set{cause::node_not_ready};

/// A row of a table that classifies a message. The first row with a word in the text decides.
struct subcause_keywords {
    std::string_view subcause;
    std::vector<std::string_view> words;
};

inline std::string_view subcause_in(std::string_view text,
                                    std::span<const subcause_keywords> rows) {
    for (const subcause_keywords& row : rows)
        for (const std::string_view word : row.words)
            if (text.find(word) != text.npos)
                return row.subcause;
    return {};
}

inline std::chrono::seconds age_of(const json::value& object, const object_cache& cache) {
    return cache.now() - time_at(object, "metadata.creationTimestamp").value_or(cache.now());
}

/// False if its age is not known.
inline bool is_younger_than(std::chrono::seconds age, const json::value& object,
                            const object_cache& cache) {
    return time_at(object, "metadata.creationTimestamp") > cache.now() - age;
}

/// Any warning but an endpoint controller's write conflict, which it retries.
inline bool is_meaningful_warning(const event& happened) {
    return happened.warning && !happened.reason.starts_with("FailedToUpdateEndpoint");
}

/// Of the cluster autoscaler or Karpenter, on a pod that waits for a node.
inline bool is_from_node_autoscaler(const event& happened) {
    return is_one_of(happened.reason,
                     {"TriggeredScaleUp", "NotTriggerScaleUp", "FailedScaleUp", "Nominated"});
}

/// Turns a node's or a claim's finding into one for a pod that it blocks.
inline finding as_pod_finding(const json::value& pod, finding found) {
    if (found.harm == harm::latent)
        found.harm = harm::degraded;
    found.affects = {target_of(pod)};
    return found;
}

// Pods

bool is_ready(const json::value& pod);
bool has_finished(const json::value& pod);
bool is_terminating(const json::value& object);

/// A pod that has no node.
diagnosis diagnose_scheduling(const json::value& pod, object_cache& cache);

/// A pod that the scheduler has refused with this objection.
diagnosis diagnose_placement(const json::value& pod, observation objection, object_cache& cache);

/// The pod's claims that are missing or have no volume.
diagnosis diagnose_claims(const json::value& pod, object_cache& cache);

/// A pod that has a node and no started container: its volumes or its sandbox hold it up.
diagnosis diagnose_setup(const json::value& pod, object_cache& cache);

/// Whether the volume is reserved for this claim, or named as it is: "data-pv" for "data-pvc".
bool is_meant_for(const json::value& volume, std::string_view ns, std::string_view claim);

/// Adds the node's pods that cannot get a sandbox or a network, which its conditions do not show.
/// It lists the pods of every namespace, so only a claim of `healthy` calls it.
void check_sandboxes(const json::value& node, diagnosis& found, object_cache& cache);

// Containers

diagnosis diagnose_container(container& one);
diagnosis diagnose_image(container& one, evidence seen);
diagnosis diagnose_failed_start(container& one, std::string_view message, evidence seen);

/// A run that ended by itself.
diagnosis diagnose_exit(container& one, const std::string& run, evidence seen);

/// A container that runs and is not ready, or an init container that does not end.
diagnosis diagnose_unready(container& one);
diagnosis diagnose_waiting_init(container& one);

/// The event that shows that a liveness or startup probe ended this run, or null.
const event* probe_kill(container& one, const std::string& run);
diagnosis diagnose_probe_kill(container& one, const event& kill, evidence seen);

/// A container that is ready now, long after its start, and whose probe keeps failing.
diagnosis diagnose_flapping(container& one);

/// Tells whether the probe in this field or the program is at fault, and offers a fix for a probe.
/// `failure` is the probe's latest event, or null.
finding probe_finding(container& one, const std::string& field, const event* failure,
                      const reading<log_digest>& log, evidence seen);

// Calls from one workload to another

/// Diagnoses the pod's dependencies from the failures in a log. `is_failing` means that the
/// container is unhealthy, so one line is enough evidence.
diagnosis diagnose_calls(const json::value& pod, std::string_view container, const log_digest& log,
                         bool is_failing, object_cache& cache);

/// Adds a finding on a failing container, as a symptom if its log shows a cause behind it.
diagnosis with_calls(container& one, finding symptom, const reading<log_digest>& log);

/// A database's refusal, as this container reports it. `named` has the Services in its addresses.
finding database_finding(const json::value& pod, std::string_view container,
                         const log_match& refusal, const objects& named, object_cache& cache);

/// Finds addresses in the pod's variables whose Service or port does not exist.
diagnosis diagnose_addresses(const json::value& pod, object_cache& cache);

/// Has a finding if the address's Service is absent, or lacks the port.
diagnosis diagnose_address(const json::value& pod, const address& used, object_cache& cache);

/// Sets the pod's DNS policy back to the cluster's.
void offer_dns_fix(finding& found, const json::value& pod, object_cache& cache);

/// The policy that keeps the caller from every pod of the Service.
std::optional<finding> check_policies(const json::value& caller, const json::value& service,
                                      object_cache& cache);

/// The policy that keeps the caller from the cluster's DNS.
std::optional<finding> check_dns_policies(const json::value& caller, object_cache& cache);

/// A policy that lets nobody reach the Service's ports on this pod, or null.
const json::value* policy_that_closes(const json::value& service, const json::value& pod,
                                      object_cache& cache);

struct route {
    std::string path;
    std::string service;
};

/// Finds a route that breaks the naming convention of the others. `source` is where the routes are
/// defined.
std::optional<finding> check_routes(const json::value& subject, const std::vector<route>& routes,
                                    const observation& source, object_cache& cache);
diagnosis diagnose_gateway_config(const json::value& pod, object_cache& cache);

// Workloads

inline constexpr std::array<std::string_view, 3> serving_kinds{"Deployment", "StatefulSet",
                                                               "DaemonSet"};

/// The combined state of a workload's pods.
struct pod_tally {
    diagnosis problems{.ruled_out = pod_causes};
    std::int64_t live = 0;
    std::int64_t ready = 0;
    const json::value* sample = nullptr; ///< A ready one.
    objects failed{};                    ///< Oldest first.
};

/// With `may_adopt`, a workload that owns no pod counts the ownerless ones that it selects.
pod_tally tally_pods(const json::value& workload, bool may_adopt, object_cache& cache);

/// A workload that wants no pods.
diagnosis diagnose_no_replicas(const json::value& workload, object_cache& cache);

/// Why the API server refuses the pods that a controller lacks.
diagnosis diagnose_admission(const json::value& workload, object_cache& cache);

/// What is left of a resource, or nothing if the quota does not limit it.
std::optional<double> room_in(const json::value& quota, std::string_view resource);

/// A quota that has no room for more of one of these, or null.
const json::value* full_quota(std::string_view ns,
                              std::initializer_list<std::string_view> resources,
                              object_cache& cache);

/// Adds what changed in the failing revision, and whether the one before still serves.
void add_rollout(finding& found, const json::value& deployment, object_cache& cache);

// Services

diagnosis diagnose_selector(const json::value& service, object_cache& cache);
diagnosis diagnose_ports(const json::value& service, const objects& pods, object_cache& cache);

enum class endpoints : std::uint8_t { unread, none, unready, ready };

/// The best state among the Service's endpoints, from its Endpoints and EndpointSlices.
endpoints endpoints_of(const json::value& service, object_cache& cache);

/// The workloads whose pods it selects, or would.
objects workloads_behind(const json::value& service, object_cache& cache);

/// For a fault that keeps traffic from the Service: it affects the Service and its workloads.
void add_backend_victims(finding& found, const json::value& service, object_cache& cache);

} // namespace belay::kubernetes
