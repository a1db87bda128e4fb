// A pod that has no node: it is gated, waits for a volume, is refused, or has had no answer.
#include "analyzers/rules.hpp"

namespace belay::kubernetes {
namespace {

/// A scheduler answers within a second or so.
constexpr std::chrono::seconds scheduler_delay(10);

std::string_view scheduler_of(const json::value& pod) {
    const std::string_view name = text_at(pod, "spec.schedulerName");
    return name.empty() ? "default-scheduler" : name;
}

/// When this pod's scheduler last placed a pod in its namespace.
std::optional<instant> last_placed(const json::value& pod, object_cache& cache) {
    return cache.memoize(fmt::format("placed {}/{}", namespace_of(pod), scheduler_of(pod)), [&] {
        std::optional<instant> newest;
        for (const json::value* other : cache.list("Pod", namespace_of(pod)).items)
            if (!text_at(*other, "spec.nodeName").empty() &&
                scheduler_of(*other) == scheduler_of(pod))
                newest =
                    std::max({newest, time_at(*other, "metadata.creationTimestamp"),
                              time_at(condition_of(*other, "PodScheduled"), "lastTransitionTime")});
        return newest;
    });
}

/// For a pod that no scheduler has placed or refused.
diagnosis diagnose_unanswered(const json::value& pod, object_cache& cache) {
    evidence seen{observe_condition(pod, "PodScheduled"),
                  observe(pod, "metadata.creationTimestamp"), observe(pod, "spec.schedulerName")};
    const auto created = time_at(pod, "metadata.creationTimestamp");
    const auto is_claim = [](const json::value& volume) {
        return value_at(volume, "persistentVolumeClaim").is_object();
    };
    // The scheduler waits ten minutes for a volume, and writes nothing until then.
    const bool may_wait = std::ranges::any_of(list_at(pod, "spec.volumes"), is_claim) &&
                          !diagnose_claims(pod, cache).looks_healthy;
    if (condition_of(pod, "PodScheduled").is_object() || cache.missing_events(pod) || may_wait ||
        text_at(pod, "status.phase") != "Pending" || age_of(pod, cache) < scheduler_delay ||
        !cache.list("Pod", namespace_of(pod)).is_complete() ||
        last_placed(pod, cache) > *created + 5s)
        return diagnosis::inconclusive(std::move(seen));
    seen.emplace_back(title_of(pod), "events",
                      "none from a scheduler by " + time_text(cache.now()));
    const bool usual = scheduler_of(pod) == "default-scheduler";
    return diagnosis::of(pod_finding(pod, cache, cause::not_scheduled,
                                     usual ? "scheduler_down" : "scheduler_missing", seen),
                         {});
}

/// A pod with a negative priority is an overprovisioning placeholder, and is meant to wait. A pod
/// for which an autoscaler has just ordered a node is also expected to wait.
bool is_expected_to_wait(const json::value& pod, object_cache& cache) {
    const auto events = cache.events_of(pod);
    const event* scaling = last_event(events, is_from_node_autoscaler);
    return number_at(pod, "spec.priority") < 0 ||
           (scaling && is_one_of(scaling->reason, {"TriggeredScaleUp", "Nominated"}) &&
            is_younger_than(10min, pod, cache));
}

diagnosis diagnose_unplaced(const json::value& pod, object_cache& cache) {
    if (!list_at(pod, "spec.schedulingGates").empty()) {
        finding found = pod_finding(pod, cache, cause::not_scheduled, "scheduling_gated",
                                    {observe(pod, "spec.schedulingGates")});
        found.harm = age_of(pod, cache) > 5min ? harm::degraded : harm::latent;
        return diagnosis::of(std::move(found), {});
    }
    std::optional<observation> objection;
    const auto events = cache.events_of(pod);
    if (!text_at(condition_of(pod, "PodScheduled"), "message").empty())
        objection = observe_condition(pod, "PodScheduled");
    else if (const event* failed = last_event(events, "FailedScheduling"))
        objection = observe(*failed);

    const bool about_volumes =
        objection &&
        mentions(objection->value,
                 {"PersistentVolumeClaims", "persistentvolumeclaim \"", "non-existent pv",
                  "persistent volumes to bind", "binding volumes", "enough free storage"});
    diagnosis claims = !objection || about_volumes ? diagnose_claims(pod, cache) : diagnosis();
    // With no event from the scheduler or a provisioner, the claim may be waiting for this pod.
    if (!objection)
        std::erase_if(claims.findings, [](const finding& one) {
            return one.subcause.empty() &&
                   std::ranges::none_of(one.seen, [](const observation& part) {
                       return part.field.starts_with("event ");
                   });
        });
    if (about_volumes && claims.findings.empty())
        claims.add(pod_finding(pod, cache, cause::volume_unbound, "", {}));
    if (!claims.findings.empty()) {
        if (objection)
            claims.findings.front().seen.push_back(*objection);
        claims.ruled_out = placement_causes;
        return claims;
    }
    if (!objection)
        return diagnose_unanswered(pod, cache);

    // A controller's pods are alike, and each would be compared with every node.
    const json::value* owner = cache.owner_of(pod);
    const bool alike = owner && is_one_of(kind_of(*owner), {"ReplicaSet", "Job"});
    diagnosis found = cache.memoize(
        fmt::format("unplaced {}/{} {}", namespace_of(pod), title_of(alike ? *owner : pod),
                    objection->value.substr(objection->value.find("0/") + 1)),
        [&] { return diagnose_placement(pod, *objection, cache); });
    for (finding& one : found.findings) {
        one.affects = {target_of(pod)};
        if (scheduling_causes.contains(one.cause) && is_expected_to_wait(pod, cache)) {
            one.harm = harm::latent;
            one.depends_on.clear();
        }
    }
    return found;
}

} // namespace

diagnosis diagnose_scheduling(const json::value& pod, object_cache& cache) {
    diagnosis found = diagnose_unplaced(pod, cache);
    found.unhealthy = true;
    found.rule_out(admission_causes | removal_causes |
                   (container_causes - cause_set{cause::volume_unbound}));
    return found;
}

} // namespace belay::kubernetes
