// Diagnoses a pod as a whole: its node, its removal, and its containers together.
#include "analyzers/rules.hpp"

namespace belay::kubernetes {
namespace {

/// The node controller records an event on each pod of a node that it has lost.
diagnosis diagnose_unread_node(const json::value& pod, object_cache& cache) {
    const auto events = cache.events_of(pod);
    if (events && !events->empty() && events->back().reason == "NodeNotReady" && !is_ready(pod))
        return diagnosis::inconclusive({observe(events->back())});
    return {
        .gaps = {{fmt::format("Node/{}", text_at(pod, "spec.nodeName")), "object", "not read"}}};
}

/// Finds `node_not_ready`, rules it out, or leaves it open.
diagnosis diagnose_own_node(const json::value& pod, object_cache& cache) {
    const std::string_view name = text_at(pod, "spec.nodeName");
    if (name.empty() || has_finished(pod))
        return {.ruled_out = {cause::node_not_ready}};
    const json::value* node = cache.find("Node", "", name);
    if (!node)
        return diagnose_unread_node(pod, cache);
    const diagnosis& state = diagnose(*node, cache);
    const finding* down = state.find(cause::node_not_ready);
    if (!down)
        return {.ruled_out = state.ruled_out & cause_set{cause::node_not_ready}};
    // A node that is down reports nothing, so the containers' states are stale.
    return diagnosis::of(as_pod_finding(pod, *down),
                         scheduling_causes | admission_causes | removal_causes);
}

/// `deletionTimestamp` is the end of the grace period, not the time of the request.
diagnosis diagnose_deletion(const json::value& pod, instant deadline, const diagnosis& node,
                            object_cache& cache) {
    const bool held = !list_at(pod, "metadata.finalizers").empty();
    if (!held && !node.findings.empty())
        return node;
    const bool running = std::ranges::any_of(
        list_at(pod, "status.containerStatuses"),
        [](const json::value& status) { return value_at(status, "state.running").is_object(); });
    // A kubelet needs a moment after the deadline. Once no container runs, only a finalizer can
    // block the deletion.
    const instant now = cache.now();
    const bool overdue = held ? now + 5s >= deadline || !running : now > deadline + 10s;
    const cause_set others = scheduling_causes | admission_causes | node.ruled_out;
    if (!overdue)
        return {.ruled_out = others};
    finding found = make_finding(
        pod, cause::stuck_terminating, held ? "finalizer" : "",
        {observe(pod, "metadata.deletionTimestamp"), observe(pod, "metadata.finalizers")});
    return diagnosis::of(std::move(found), others);
}

std::string_view eviction_subcause(std::string_view message) {
    static const subcause_keywords kinds[]{
        {"storage_limit", {"exceeds the total limit", "exceeded its local ephemeral", "EmptyDir"}},
        {"node_memory", {"resource: memory", "MemoryPressure"}},
        {"node_disk", {"resource: ephemeral-storage", "resource: inodes", "DiskPressure"}}};
    return subcause_in(message, kinds);
}

/// Diagnoses a pod that the kubelet or the control plane has ended, as in an eviction. Its
/// containers' exit codes are then only a consequence.
diagnosis diagnose_removal(const json::value& pod, object_cache& cache) {
    const auto removed = [&](cause which, std::string_view subcause, evidence seen) {
        seen.push_back(observe(pod, "spec.nodeName"));
        return diagnosis::of(pod_finding(pod, cache, which, subcause, std::move(seen)), pod_causes);
    };
    const std::string_view reason = text_at(pod, "status.reason");
    const evidence status{observe(pod, "status.reason"), observe(pod, "status.message")};
    if (reason == "Evicted")
        return removed(cause::evicted, eviction_subcause(text_at(pod, "status.message")), status);
    if (reason.starts_with("OutOf"))
        return removed(cause::insufficient_resources, "", status);
    if (is_one_of(reason, {"NodeAffinity", "NodePorts", "TaintToleration"}))
        return removed(cause::placement_mismatch, "", status);

    // If its containers exit with 0, an evicted pod has succeeded, and loses its reason.
    const json::value& disruption = condition_of(pod, "DisruptionTarget");
    const std::string_view message = text_at(disruption, "message");
    if (condition_holds(pod, "DisruptionTarget") &&
        (text_at(disruption, "reason") == "EvictionByEvictionAPI" ||
         mentions(message, {"low on resource"})))
        return removed(cause::evicted, eviction_subcause(message),
                       {observe_condition(pod, "DisruptionTarget")});
    const auto events = cache.events_of(pod);
    if (const event* evicted = last_event(events, "Evicted"))
        return removed(cause::evicted, eviction_subcause(evicted->message), {observe(*evicted)});
    if (is_one_of(reason,
                  {"DeadlineExceeded", "Terminated", "Shutdown", "NodeShutdown", "Preempting"}))
        return diagnosis::inconclusive(status, admission_causes);
    return {};
}

diagnosis diagnose_containers(const json::value& pod, object_cache& cache) {
    diagnosis all{.ruled_out = container_causes};
    for (const bool init : {true, false}) {
        for (const json::value& status :
             list_at(pod, init ? "status.initContainerStatuses" : "status.containerStatuses")) {
            container one(pod, status, init, cache);
            const diagnosis own = diagnose_container(one);
            all.merge(own);
            all.ruled_out = all.ruled_out & own.ruled_out;
        }
    }
    // One container is often unready because another is down.
    const auto is_down = [](const finding& one) {
        return container_causes.contains(one.cause) && one.is_incident() &&
               one.cause != cause::readiness_probe_failing;
    };
    if (all.find(cause::readiness_probe_failing) && std::ranges::any_of(all.findings, is_down)) {
        std::erase_if(all.findings, [](const finding& one) {
            return one.cause == cause::readiness_probe_failing;
        });
        all.ruled_out = all.ruled_out - cause_set{cause::readiness_probe_failing};
    }
    return all;
}

/// A pod that is ready or has succeeded is healthy, unless a warning is newer than that.
void check_fresh_warnings(const json::value& pod, diagnosis& found, object_cache& cache) {
    const auto events = cache.events_of(pod);
    if (auto gap = cache.missing_events(pod)) {
        found.gaps.push_back(std::move(*gap));
        found.ruled_out = found.ruled_out - cause_set{cause::readiness_probe_failing};
    }
    found.looks_healthy = true;
    const event* warning = last_event(events, [](const event& one) { return one.warning; });
    if (!warning || has_finished(pod) || warning->time + 10min < cache.now())
        return;
    auto settled = time_at(condition_of(pod, "Ready"), "lastTransitionTime");
    if (!settled)
        for (const json::value& status : list_at(pod, "status.containerStatuses"))
            if (const auto started = time_at(status, "state.running.startedAt"))
                settled = std::max(settled, std::optional(*started + 3min));
    if (warning->time <= settled)
        return;
    found.unexplained.push_back(observe(*warning));
    if (warning->reason == "Unhealthy")
        found.ruled_out = found.ruled_out -
                          cause_set{cause::readiness_probe_failing, cause::liveness_probe_failing};
}

/// A pod that is not ready, although no container is at fault.
diagnosis diagnose_stalled(const json::value& pod, object_cache& cache) {
    const bool pending = text_at(pod, "status.phase") == "Pending";
    if (diagnosis setup = pending ? diagnose_setup(pod, cache) : diagnosis(); setup.has_problems())
        return setup;
    evidence seen{observe(pod, "status.phase"), observe(pod, "status.message"),
                  observe_condition(pod, "Ready")};
    const auto events = cache.events_of(pod);
    if (const event* warning = last_event(events, [](const event& one) { return one.warning; }))
        seen.push_back(observe(*warning));
    diagnosis stalled = diagnosis::inconclusive(std::move(seen));
    if (auto gap = cache.missing_events(pod))
        stalled.gaps.push_back(std::move(*gap));
    return stalled;
}

diagnosis diagnose_placed(const json::value& pod, object_cache& cache) {
    const bool succeeded = text_at(pod, "status.phase") == "Succeeded";
    diagnosis found =
        succeeded ? diagnosis{.ruled_out = container_causes} : diagnose_containers(pod, cache);
    const bool serves = succeeded || is_ready(pod);
    if (!found.has_problems() && serves)
        check_fresh_warnings(pod, found, cache);
    else if (!found.has_problems())
        found = diagnose_stalled(pod, cache);
    found.unhealthy = !serves || !found.findings.empty();
    found.rule_out(scheduling_causes | admission_causes | removal_causes);
    return found;
}

} // namespace

bool is_ready(const json::value& pod) {
    const json::array& statuses = list_at(pod, "status.containerStatuses");
    const bool reported = condition_of(pod, "Ready").is_object();
    return text_at(pod, "status.phase") == "Running" &&
           (reported ? condition_holds(pod, "Ready") : !statuses.empty()) &&
           std::ranges::all_of(statuses,
                               [](const json::value& status) { return true_at(status, "ready"); });
}

bool has_finished(const json::value& pod) {
    return is_one_of(text_at(pod, "status.phase"), {"Succeeded", "Failed"});
}

bool is_terminating(const json::value& object) {
    return !text_at(object, "metadata.deletionTimestamp").empty();
}

diagnosis analyze_pod(const json::value& pod, object_cache& cache) {
    diagnosis node = cache.judges_stale_status ? diagnosis() : diagnose_own_node(pod, cache);
    cache.skipped_stale_status |= node.has_problems();
    if (const auto deadline = time_at(pod, "metadata.deletionTimestamp"))
        return diagnose_deletion(pod, *deadline, node, cache);
    if (has_finished(pod) || !text_at(pod, "status.reason").empty()) {
        if (diagnosis removal = diagnose_removal(pod, cache); removal.has_problems()) {
            removal.unhealthy = true;
            return removal;
        }
    }
    if (node.has_problems())
        return node;

    const bool placed = !text_at(pod, "spec.nodeName").empty() || has_finished(pod) ||
                        !list_at(pod, "status.containerStatuses").empty() ||
                        !list_at(pod, "status.initContainerStatuses").empty();
    if (!placed && !is_ready(pod))
        return diagnose_scheduling(pod, cache);
    diagnosis found = diagnose_placed(pod, cache);
    found.merge(node);
    found.rule_out(node.ruled_out);
    return found;
}

} // namespace belay::kubernetes
