// Deployments, ReplicaSets, StatefulSets and DaemonSets.
#include "analyzers/rules.hpp"

#include "cluster/selector.hpp"
#include "engine/fixes.hpp"

namespace belay::kubernetes {
namespace {

constexpr cause_set controller_causes{cause::scaled_to_zero, cause::suspended,
                                      cause::rollout_stalled};
constexpr std::ptrdiff_t eviction_pattern = 3;
constexpr std::size_t containers_checked = 3;

std::int64_t wanted_pods(const json::value& workload) {
    return kind_of(workload) == "DaemonSet" ? number_at(workload, "status.desiredNumberScheduled")
                                            : number_at(workload, "spec.replicas", 1);
}

/// Pods that no controller has claimed count only if it has none of its own.
objects pods_of(const json::value& workload, bool may_adopt, object_cache& cache) {
    const objects& owned = cache.owned_by(workload, "Pod");
    const json::value& selector = value_at(workload, "spec.selector");
    if (!owned.empty() || !may_adopt || !selector.is_object() ||
        !cache.list("Pod", namespace_of(workload)).is_complete())
        return owned;
    objects orphans =
        cache.with_labels("Pod", namespace_of(workload), map_at(selector, "matchLabels"));
    std::erase_if(orphans, [&](const json::value* pod) {
        return !controller_of(*pod).is_null() || !selects(selector, pod_labels(*pod));
    });
    return orphans;
}

void check_rollout(const json::value& deployment, diagnosis& found, object_cache& cache) {
    const auto is_paused = [](const json::value& object) { return true_at(object, "spec.paused"); };
    if (is_paused(deployment)) {
        finding paused = make_finding(
            deployment, cause::suspended, "rollout_paused",
            {observe(deployment, "spec.paused"), observe(deployment, "status.updatedReplicas")});
        if (number_at(deployment, "status.updatedReplicas") >= wanted_pods(deployment))
            paused.harm = harm::none;
        offer_fix(paused, deployment,
                  {"Resume the rollout, unless it was paused on purpose.",
                   {{"/spec/paused", nullptr}},
                   kubectl("rollout resume", target_of(deployment)),
                   kubectl("rollout pause", target_of(deployment))},
                  is_paused);
        found.add(std::move(paused));
    }
    if (text_at(condition_of(deployment, "Progressing"), "reason") == "ProgressDeadlineExceeded") {
        finding stalled = make_finding(deployment, cause::rollout_stalled, "progress_deadline",
                                       {observe_condition(deployment, "Progressing")});
        stalled.is_symptom = found.has_problems();
        found.add(std::move(stalled));
    }
    for (finding& one : found.findings)
        if (one.subject == target_of(deployment) && one.is_incident())
            add_rollout(one, deployment, cache);
}

/// A failed pod that has been replaced is ignored, unless there are many.
void check_failed_pods(const pod_tally& pods, bool unreplaced, diagnosis& found,
                       object_cache& cache) {
    const auto evictions = std::ranges::count_if(pods.failed, [&](const json::value* pod) {
        return age_of(*pod, cache) < 24h && diagnose(*pod, cache).find(cause::evicted);
    });
    if (evictions >= eviction_pattern) {
        for (const json::value* pod : pods.failed)
            if (const finding* evicted = diagnose(*pod, cache).find(cause::evicted))
                found.add(*evicted);
    } else if (unreplaced && found.findings.empty() && !pods.failed.empty()) {
        found.merge(diagnose(*pods.failed.back(), cache));
    }
}

/// What only the configuration and the log of a pod that looks healthy can show.
void check_calls(const json::value& pod, diagnosis& found, object_cache& cache) {
    const json::array& containers = list_at(pod, "spec.containers");
    for (std::size_t index = 0; index < std::min(containers.size(), containers_checked); ++index) {
        const std::string_view name = text_at(containers[index], "name");
        if (const auto& log = cache.log(pod, name, object_cache::log_use::routine))
            found.merge(diagnose_calls(pod, name, *log, false, cache));
        else if (was_refused_or_failed(log.error()))
            found.gaps.emplace_back(title_of(pod), "log", log.error().message);
    }
    if (auto gap = unread_config_map(pod, cache))
        found.gaps.push_back(std::move(*gap));
    found.merge(diagnose_addresses(pod, cache));
    found.merge(diagnose_gateway_config(pod, cache));
}

} // namespace

pod_tally tally_pods(const json::value& workload, bool may_adopt, object_cache& cache) {
    pod_tally tally;
    for (const json::value* pod : pods_of(workload, may_adopt, cache)) {
        const diagnosis& own = diagnose(*pod, cache);
        if (has_finished(*pod) && !is_terminating(*pod)) {
            if (own.has_problems())
                tally.failed.push_back(pod);
            continue;
        }
        tally.problems.merge(own);
        if (is_terminating(*pod))
            continue;
        ++tally.live;
        tally.problems.ruled_out = tally.problems.ruled_out & own.ruled_out;
        if (is_ready(*pod) && !own.find(cause::node_not_ready) && ++tally.ready == 1)
            tally.sample = pod;
    }
    std::ranges::sort(tally.failed, {}, [](const json::value* pod) {
        return time_at(*pod, "metadata.creationTimestamp");
    });
    const object_list& listed = cache.list("Pod", namespace_of(workload));
    if (!listed.is_complete())
        tally.problems.gaps.emplace_back(title_of(workload), "pods",
                                         listed.error ? listed.error->message
                                                      : "Only some were read.");
    if (listed.error)
        tally.problems.ruled_out = {};
    return tally;
}

diagnosis analyze_workload(const json::value& workload, object_cache& cache) {
    const std::int64_t wanted = wanted_pods(workload);
    const bool refused = condition_holds(workload, "ReplicaFailure");
    const pod_tally pods = tally_pods(workload, wanted > 0 && !refused, cache);
    if (wanted == 0 && pods.live == 0) {
        diagnosis idle =
            kind_of(workload) == "DaemonSet" ? diagnosis() : diagnose_no_replicas(workload, cache);
        idle.merge(pods.problems);
        return idle;
    }
    diagnosis found = pods.problems;
    const bool all_read = cache.list("Pod", namespace_of(workload)).is_complete();
    const std::int64_t existing =
        all_read ? pods.live : std::max(pods.live, number_at(workload, "status.replicas"));
    if (existing < wanted || refused) {
        const diagnosis admission = diagnose_admission(workload, cache);
        found.merge(admission);
        // Missing pods rule out no cause, unless admission explains why they are missing.
        found.ruled_out =
            admission.findings.empty() ? cause_set() : found.ruled_out | admission.ruled_out;
    } else if (pods.live < wanted) {
        found.ruled_out = {};
    }
    const bool lacking = pods.ready < wanted;
    check_failed_pods(pods, all_read && pods.live < wanted, found, cache);
    if (lacking && all_read && !found.has_problems())
        found.unexplained.emplace_back(title_of(workload), "pods",
                                       fmt::format("{} ready of {} wanted", pods.ready, wanted));
    if (const std::int64_t generation = number_at(workload, "metadata.generation");
        number_at(workload, "status.observedGeneration", generation) < generation)
        found.gaps.emplace_back(title_of(workload), "status.observedGeneration",
                                "its controller has not acted on the latest change");
    if (kind_of(workload) == "Deployment")
        check_rollout(workload, found, cache);
    if (pods.ready == 0)
        for (finding& one : found.findings)
            if (one.harm == harm::degraded)
                one.harm = harm::outage;
    if (pods.sample)
        check_calls(*pods.sample, found, cache);
    found.looks_healthy = !lacking;
    found.rule_out(controller_causes);
    return found;
}

} // namespace belay::kubernetes
