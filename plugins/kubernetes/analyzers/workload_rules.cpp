#include "analyzers/rules.hpp"

#include "cluster/selector.hpp"

namespace belay::kubernetes {
namespace {

using pod_group = std::vector<const pod_summary*>;

bool is_kind(const json::value& object, std::string_view kind) {
    return text_at(object, "kind") == kind;
}

std::int64_t wanted_pods(const json::value& workload) {
    if (is_kind(workload, "DaemonSet"))
        return number_at(workload, "status.desiredNumberScheduled");
    if (!is_kind(workload, "Job"))
        return number_at(workload, "spec.replicas", 1);
    const std::int64_t parallel = number_at(workload, "spec.parallelism", 1);
    const std::int64_t left =
        number_at(workload, "spec.completions", parallel) - number_at(workload, "status.succeeded");
    return true_at(workload, "spec.suspend") ? 0 : std::min(parallel, left);
}

diagnosis refusal(const observation& refused) {
    if (mentions(refused.value, {"exceeded quota"}))
        return diagnosis::found(cause::quota_exceeded, {refused});
    return diagnosis::doubt({}, {refused});
}

/// Why a controller may not create the pods that it lacks. ReplicaSets keep that in a condition
/// for as long as it lasts; the others only leave events.
diagnosis diagnose_creation(const json::value& owner, bool short_of_pods, facts& known) {
    if (condition_holds(owner, "ReplicaFailure"))
        return refusal(observe_condition(owner, "ReplicaFailure"));
    if (!short_of_pods)
        return {};
    const auto events = known.events_of(owner);
    if (!events)
        return diagnosis::doubt({cause::quota_exceeded},
                                {{title_of(owner), "events", events.error().message}});
    const event* failed =
        last_event(events, [](const event& one) { return one.reason == "FailedCreate"; });
    const event* created =
        last_event(events, [](const event& one) { return one.reason == "SuccessfulCreate"; });
    if (!failed || (created && created->time > failed->time))
        return {};
    return refusal(observe(*failed));
}

diagnosis diagnose_creations(const json::value& workload, bool short_of_pods, facts& known) {
    diagnosis found = diagnose_creation(workload, short_of_pods, known);
    if (!is_kind(workload, "Deployment") || !found.findings.empty())
        return found;
    if (const auto& sets = known.all("ReplicaSet"))
        for (const json::value& set : *sets)
            if (refers_to(controller_of(set), workload) && wanted_pods(set) > 0)
                found.merge(diagnose_creation(
                    set, short_of_pods && number_at(set, "status.replicas") < wanted_pods(set),
                    known));
    return found;
}

/// Pods that no controller has claimed count only if it has none of its own.
pod_group pods_of(const json::value& workload, const pod_list& candidates, bool may_adopt,
                  facts& known) {
    const json::value& selector = value_at(workload, "spec.selector");
    pod_group owned, orphans;
    for (const pod_summary& pod : candidates.pods) {
        if (owns(workload, pod, known))
            owned.push_back(&pod);
        else if (may_adopt && pod.controller.is_null() && selector.is_object() &&
                 selects(selector, pod.labels))
            orphans.push_back(&pod);
    }
    return owned.empty() ? orphans : owned;
}

/// What a workload's pods add up to.
struct tally {
    diagnosis problems;
    std::int64_t live = 0;
    std::int64_t well = 0;
    std::int64_t failed = 0;
    const pod_summary* last_failed = nullptr;
    bool node_unread = false;

    void add(const pod_summary& pod) {
        const bool healthy = pod.found.find(cause::healthy) != nullptr;
        if (pod.terminating) {
            if (!pod.found.findings.empty())
                problems.merge(pod.found);
        } else if (!pod.finished) {
            ++live;
            well += healthy ? 1 : 0;
            node_unread |= pod.found.open.contains(cause::node_not_ready);
            if (!healthy)
                problems.merge(pod.found);
        } else if (!healthy) {
            ++failed;
            if (!last_failed || pod.created >= last_failed->created)
                last_failed = &pod;
        }
    }
};

} // namespace

bool owns(const json::value& workload, const pod_summary& pod, facts& known) {
    if (!is_kind(workload, "Deployment") || text_at(pod.controller, "kind") != "ReplicaSet")
        return refers_to(pod.controller, workload);
    if (!selects(value_at(workload, "spec.selector"), pod.labels))
        return false;
    const std::string_view set_name = text_at(pod.controller, "name");
    if (const auto& set = known.get("ReplicaSet", set_name))
        return refers_to(pod.controller, *set) && refers_to(controller_of(*set), workload);
    // A Deployment names its ReplicaSets after itself and a hash.
    return set_name.substr(0, set_name.rfind('-')) == name_of(workload);
}

diagnosis diagnose_workload(const json::value& workload, const pod_list& candidates, facts& known) {
    const bool job = is_kind(workload, "Job");
    if (job && condition_holds(workload, "Complete"))
        return diagnosis::found(cause::healthy, {observe_condition(workload, "Complete")});
    const bool gave_up = job && condition_holds(workload, "Failed");
    const std::int64_t wanted = wanted_pods(workload);

    tally pods;
    const bool may_adopt = wanted > 0 && !condition_holds(workload, "ReplicaFailure");
    for (const pod_summary* pod : pods_of(workload, candidates, may_adopt, known))
        pods.add(*pod);
    const std::int64_t existing = candidates.error ? number_at(workload, "status.replicas",
                                                               number_at(workload, "status.active"))
                                                   : pods.live;
    diagnosis found = diagnose_creations(workload, existing < wanted, known);
    found.merge(pods.problems);

    if (candidates.error) {
        found.merge(diagnosis::doubt(causes_between(cause::oom_killed, cause::stuck_terminating),
                                     {{title_of(workload), "pods", candidates.error->message}}));
        found.open.insert(cause::healthy);
        return found;
    }
    // A failed pod that has been replaced is history, unless a Job keeps failing.
    const bool lacking = gave_up || pods.well < wanted ||
                         (job && pods.failed > 1 && number_at(workload, "status.succeeded") == 0);
    if (found.findings.empty() && lacking && pods.last_failed)
        found.merge(pods.last_failed->found);
    if (!found.says_nothing())
        return found;

    const observation count(title_of(workload), "pods",
                            fmt::format("{} ready of {} wanted", pods.well, wanted));
    if (is_kind(workload, "DaemonSet") && wanted == 0 && pods.live == 0)
        return diagnosis::doubt({cause::placement_mismatch, cause::healthy}, {count});
    if (!lacking) {
        found = diagnosis::found(cause::healthy, {count});
        if (pods.node_unread)
            found.open.insert(cause::node_not_ready);
        return found;
    }
    found = diagnosis::doubt(causes_between(cause::oom_killed, cause::quota_exceeded),
                             {gave_up ? observe_condition(workload, "Failed") : count});
    if (!gave_up)
        found.open.insert(cause::healthy);
    return found;
}

} // namespace belay::kubernetes
