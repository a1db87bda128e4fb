#include "analyzers/rules.hpp"
#include "engine/investigation.hpp"

#include <semaphore>

namespace belay::kubernetes {
namespace {

/// In the order of tracing: workloads come first, so that their pods' findings are folded early.
constexpr std::string_view scanned_kinds[]{"Deployment",
                                           "StatefulSet",
                                           "DaemonSet",
                                           "CronJob",
                                           "Job",
                                           "ReplicaSet",
                                           "Pod",
                                           "Service",
                                           "Ingress",
                                           "PersistentVolumeClaim",
                                           "HorizontalPodAutoscaler",
                                           "PodDisruptionBudget",
                                           "Node"};

constexpr std::chrono::seconds max_custom_kinds_time(5);
constexpr std::size_t max_custom_kinds_named = 10;

/// A scan holds its objects in memory, so a storm of alerts must not run them all at once.
class scan_slot {
public:
    explicit scan_slot(const cluster& source) {
        while (!held_ && !source.cancelled())
            held_ = slots().try_acquire_for(50ms);
    }
    scan_slot(const scan_slot&) = delete;
    scan_slot& operator=(const scan_slot&) = delete;
    ~scan_slot() {
        if (held_)
            slots().release();
    }

private:
    static std::counting_semaphore<>& slots() {
        static std::counting_semaphore<> free_slots(4);
        return free_slots;
    }

    bool held_ = false;
};

/// Adds the objects that have conditions. A cluster may have hundreds of such kinds.
void read_custom_kinds(cluster& source, const std::string& ns, object_cache& cache, objects& all,
                       std::set<std::string>& unread) {
    const auto types = source.custom_types();
    if (!types) {
        if (was_refused_or_failed(types.error()))
            unread.emplace("custom kinds");
        return;
    }
    const auto keep = [&](const json::value& object) {
        if (!list_at(object, "status.conditions").empty() ||
            !list_at(object, "status.parents").empty())
            all.push_back(&cache.keep(object));
    };
    const auto deadline = std::chrono::steady_clock::now() + max_custom_kinds_time;
    std::size_t missed = 0;
    for (const resource_type& type : *types) {
        if (!type.namespaced && !ns.empty())
            continue;
        if (std::chrono::steady_clock::now() < deadline)
            if (const auto read = for_each(source, {.type = type, .ns = ns}, keep);
                read || !was_refused_or_failed(read.error()))
                continue;
        unread.insert(++missed <= max_custom_kinds_named ? type.kind : "more custom kinds");
    }
}

/// Returns every object to check, and adds the kinds that could not be listed to `unread`.
objects read_all(cluster& source, const std::string& ns, object_cache& cache,
                 std::set<std::string>& unread) {
    objects all;
    for (const std::string_view kind : scanned_kinds) {
        if (source.cancelled())
            return all;
        const object_list& listed = cache.list(kind, kind == "Node" ? "" : ns);
        if (listed.error)
            unread.emplace(kind);
        all.insert(all.end(), listed.items.begin(), listed.items.end());
    }
    if (!cache.load_events(ns))
        unread.emplace("Event");
    read_custom_kinds(source, ns, cache, all, unread);
    return all;
}

/// An empty ReplicaSet that its Deployment keeps for rollbacks.
bool is_old_revision(const json::value& object) {
    return kind_of(object) == "ReplicaSet" && controller_of(object).is_object() &&
           number_at(object, "spec.replicas", 1) == 0;
}

/// Whether a pod that runs once was followed by one of the same `generateName` that succeeded.
bool was_retried(const json::value& pod, object_cache& cache) {
    const auto& successes = cache.memoize(fmt::format("successes {}", namespace_of(pod)), [&] {
        std::map<std::string_view, std::optional<instant>> latest;
        for (const json::value* other : cache.list("Pod", namespace_of(pod)).items) {
            const std::string_view prefix = text_at(*other, "metadata.generateName");
            if (!prefix.empty() && text_at(*other, "status.phase") == "Succeeded")
                latest[prefix] =
                    std::max(latest[prefix], time_at(*other, "metadata.creationTimestamp"));
        }
        return latest;
    });
    const auto success = successes.find(text_at(pod, "metadata.generateName"));
    return text_at(pod, "spec.restartPolicy") == "Never" && success != successes.end() &&
           success->second > time_at(pod, "metadata.creationTimestamp");
}

/// A pod that ended long ago, or that was retried with success, is not a current incident.
bool is_past_failure(const finding& found, object_cache& cache) {
    const target& subject = found.subject;
    const json::value* pod =
        subject.kind == "Pod" ? cache.find("Pod", subject.ns, subject.name) : nullptr;
    if (!pod || is_terminating(*pod))
        return false;
    if (run_causes.contains(found.cause) && was_retried(*pod, cache))
        return true;
    if (!has_finished(*pod))
        return false;
    std::optional<instant> ended;
    for (const json::value& status : list_at(*pod, "status.containerStatuses"))
        ended = std::max(ended, time_at(status, "state.terminated.finishedAt"));
    // A pod that was evicted or refused may have no container status.
    if (!ended)
        for (const json::value& condition : list_at(*pod, "status.conditions"))
            ended = std::max(ended, time_at(condition, "lastTransitionTime"));
    return ended && *ended + 24h < cache.now();
}

reading<scan_result> scan_now(cluster& source, const std::string& ns,
                              const engine_options& options) {
    const scan_slot slot(source);
    object_cache cache(source, options);
    const object_list& pods = cache.list("Pod", ns);
    if (pods.error && pods.error->reason != read_error::why::withheld)
        return *pods.error;
    std::set<std::string> unread;
    const objects all = read_all(source, ns, cache, unread);
    const auto is_own = [&](const json::value* object) {
        return ns.empty() || !namespace_of(*object).empty();
    };
    scan_result made{.objects_checked =
                         static_cast<std::size_t>(std::ranges::count_if(all, is_own))};
    if (pods.error && made.objects_checked == 0)
        return *pods.error;

    // The logs of failing pods come first, before others use up the budget.
    for (const json::value* pod : pods.items)
        diagnose(*pod, cache);
    tracer traced(cache);
    for (const json::value* object : all)
        if (!source.cancelled() && !cache.owner_of(*object) && !is_old_revision(*object))
            traced.trace(*object);
    if (source.cancelled())
        return read_error{"The scan was cancelled."};

    made.unexplained = traced.unexplained();
    for (finding& found : std::move(traced).ranked_findings()) {
        if (options.mutes(found))
            ++made.muted;
        else if (!found.is_incident() || is_past_failure(found, cache))
            made.warnings.push_back(std::move(found));
        else
            made.findings.push_back(std::move(found));
    }
    unread.insert(cache.unread().begin(), cache.unread().end());
    made.unread.assign(unread.begin(), unread.end());
    return made;
}

} // namespace

reading<scan_result> scan(cluster& source, const std::string& ns, const engine_options& options) {
    return read_shared<scan_result>(source, "scan\n" + ns,
                                    [&] { return scan_now(source, ns, options); });
}

} // namespace belay::kubernetes
