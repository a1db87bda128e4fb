// A workload that is scaled to zero: an outage, unless something shows that it is idle on purpose.
#include "analyzers/rules.hpp"

#include "engine/fixes.hpp"

namespace belay::kubernetes {
namespace {

/// Whether it has an autoscaler that may stop it: one that an operator such as KEDA owns.
bool is_scaled_on_demand(const json::value& workload, object_cache& cache) {
    const std::string_view ns = namespace_of(workload);
    const object_list& autoscalers = cache.list("HorizontalPodAutoscaler", ns);
    const auto& targets = cache.memoize(fmt::format("on demand {}", ns), [&] {
        std::set<std::string_view> names;
        for (const json::value* one : autoscalers.items)
            if (controller_of(*one).is_object() || value_at(*one, "spec.minReplicas") == 0)
                names.insert(text_at(*one, "spec.scaleTargetRef.name"));
        return names;
    });
    return targets.contains(name_of(workload));
}

/// OpenShift's idling and kube-downscaler leave these on what they stop.
bool is_marked_idle(const json::value& workload) {
    const json::object& notes = map_at(workload, "metadata.annotations");
    return notes.contains("idling.alpha.openshift.io/idled-at") ||
           notes.contains("downscaler/original-replicas");
}

/// Whether some workload of its namespace has the Service's address in its configuration.
bool has_callers(const json::value& service, object_cache& cache) {
    const std::string_view ns = namespace_of(service);
    const auto& called = cache.memoize(fmt::format("called {}", ns), [&] {
        std::set<target> services;
        for (const std::string_view kind : serving_kinds)
            for (const json::value* workload : cache.list(kind, ns).items)
                if (number_at(*workload, "spec.replicas", 1) > 0)
                    for (const address& used : addresses_of(*workload, cache))
                        if (const auto named = service_named(used.host, ns))
                            services.insert(*named);
        return services;
    });
    return called.contains(target_of(service));
}

/// It was installed with no replicas, or its events are too old to have been kept.
bool has_long_been_idle(const json::value& workload, object_cache& cache) {
    if (number_at(workload, "metadata.generation") == 1)
        return age_of(workload, cache) > 10min;
    return age_of(workload, cache) > 24h && !cache.missing_events(workload) &&
           cache.events_of(workload)->empty();
}

/// Whether a Service is left with no pod, and nothing shows that this is intended. An operator
/// that owns the workload or the Service has its reasons, as for an idle canary.
bool leaves_service_empty(const json::value& workload, object_cache& cache) {
    if (controller_of(workload).is_object() || is_marked_idle(workload) ||
        is_scaled_on_demand(workload, cache))
        return false;
    const std::string_view ns = namespace_of(workload);
    const auto is_gone = [](const json::value* pod) {
        return is_terminating(*pod) || has_finished(*pod);
    };
    return std::ranges::any_of(
        cache.selecting("Service", ns, pod_labels(workload)), [&](const json::value* service) {
            return controller_of(*service).is_null() &&
                   std::ranges::all_of(
                       cache.with_labels("Pod", ns, map_at(*service, "spec.selector")), is_gone) &&
                   (!has_long_been_idle(workload, cache) || has_callers(*service, cache));
        });
}

} // namespace

diagnosis diagnose_no_replicas(const json::value& workload, object_cache& cache) {
    finding found = make_finding(workload, cause::scaled_to_zero, "no_replicas",
                                 {observe(workload, "spec.replicas")});
    const auto events = cache.events_of(workload);
    if (const event* scaled = last_event(events, "ScalingReplicaSet"))
        found.seen.push_back(observe(*scaled));
    found.harm = leaves_service_empty(workload, cache) ? harm::outage : harm::latent;
    // Its controller would undo the change.
    if (controller_of(workload).is_null() && !is_scaled_on_demand(workload, cache)) {
        const std::string scale = kubectl("scale", target_of(workload));
        offer_fix(
            found, workload,
            {"Start one replica, unless it was stopped on purpose. Then choose how many it needs.",
             {{"/spec/replicas", 1}},
             scale + " --replicas=1",
             scale + " --replicas=0"},
            [](const json::value& changed) { return number_at(changed, "spec.replicas", 1) == 0; });
    }
    diagnosis made = diagnosis::of(std::move(found), pod_causes);
    made.unhealthy = true;
    return made;
}

} // namespace belay::kubernetes
