#include "analyzers/rules.hpp"

namespace belay::kubernetes {
namespace {

constexpr cause_set routing_causes{cause::selector_mismatch, cause::port_mismatch};

/// Nothing is known of what lies outside the cluster.
diagnosis diagnose_external_name(const json::value& service, object_cache& cache) {
    const std::string_view host = text_at(service, "spec.externalName");
    const auto other = mentions(host, {".svc"}) ? service_named(host, "") : std::nullopt;
    if (!other)
        return {.ruled_out = routing_causes};
    if (!cache.is_absent("Service", other->ns, other->name))
        return {.ruled_out = routing_causes, .depends_on = {*other}};
    finding found = make_finding(service, cause::bad_address, "unknown_service",
                                 {observe(service, "spec.externalName")});
    found.detail = host;
    found.harm = harm::latent;
    return diagnosis::of(std::move(found), routing_causes);
}

diagnosis diagnose_backends(const json::value& service, object_cache& cache) {
    if (text_at(service, "spec.type") == "ExternalName")
        return diagnose_external_name(service, cache);
    const json::object& selector = map_at(service, "spec.selector");
    if (selector.empty()) {
        const endpoints state = endpoints_of(service, cache);
        if (is_one_of(state, {endpoints::unread, endpoints::ready}))
            return {.ruled_out = routing_causes, .looks_healthy = state == endpoints::ready};
        return diagnosis::inconclusive(
            {{title_of(service), "endpoints", "none is ready, and it has no selector"}},
            routing_causes);
    }
    if (const auto& error = cache.list("Pod", namespace_of(service)).error)
        return {.gaps = {{title_of(service), "pods", error->message}}};

    objects pods = cache.with_labels("Pod", namespace_of(service), selector);
    if (pods.empty())
        return diagnose_selector(service, cache);
    diagnosis found = diagnose_ports(service, pods, cache);
    found.rule_out({cause::selector_mismatch});
    const auto serving = std::ranges::find_if(pods, [&](const json::value* pod) {
        return is_ready(*pod) && !is_terminating(*pod) &&
               !diagnose(*pod, cache).find(cause::node_not_ready);
    });
    if (serving == pods.end()) {
        std::set<target> owners;
        for (const json::value* pod : pods)
            owners.insert(target_of(cache.top_owner(*pod)));
        found.depends_on.assign(owners.begin(), owners.end());
        found.unexplained.emplace_back(title_of(service), "selected pods",
                                       fmt::format("0 ready of {}", pods.size()));
        found.unhealthy = cache.list("Pod", namespace_of(service)).is_complete();
        return found;
    }
    found.looks_healthy = true;

    // Only the network plugin knows whether it enforces a policy, so this is a warning.
    if (const json::value* policy = policy_that_closes(service, **serving, cache)) {
        finding closed = make_finding(service, cause::traffic_blocked, "ingress_denied",
                                      {observe(*policy, "spec")});
        closed.harm = harm::none;
        closed.detail = title_of(*policy);
        found.add(std::move(closed));
    }
    for (const char* kind : {"NetworkPolicy", "Pod"})
        if (auto gap = cache.gap_in(kind, namespace_of(service)))
            found.gaps.push_back(std::move(*gap));
    const auto doubtful = std::ranges::find_if(pods, [&](const json::value* pod) {
        return !has_finished(*pod) && !is_terminating(*pod) && !diagnose(*pod, cache).is_healthy();
    });
    if (doubtful != pods.end()) {
        found.gaps.emplace_back(title_of(**doubtful), "status", "not shown to be healthy");
        std::ranges::copy(diagnose(**doubtful, cache).gaps, std::back_inserter(found.gaps));
    }
    return found;
}

void check_load_balancer(const json::value& service, diagnosis& found, object_cache& cache) {
    if (text_at(service, "spec.type") != "LoadBalancer" ||
        !list_at(service, "status.loadBalancer.ingress").empty()) {
        found.rule_out({cause::load_balancer_pending});
        return;
    }
    found.looks_healthy = false;
    const auto events = cache.events_of(service);
    const event* failed = last_event(events, is_meaningful_warning);
    if (!failed && (age_of(service, cache) < 5min || !value_at(service, "status").is_object()))
        return;
    evidence seen{{title_of(service), "status.loadBalancer", "has no address"}};
    if (failed)
        seen.insert(seen.begin(), observe(*failed));
    finding pending = make_finding(service, cause::load_balancer_pending,
                                   failed ? "provisioning_failed" : "", std::move(seen));
    // Many clusters have no load balancer controller, and use the node port instead.
    pending.harm = failed ? harm::outage : harm::none;
    found.add(std::move(pending));
    found.unhealthy = true;
}

} // namespace

endpoints endpoints_of(const json::value& service, object_cache& cache) {
    const std::string_view ns = namespace_of(service);
    endpoints best = endpoints::unread;
    if (const json::value* own = cache.find("Endpoints", ns, name_of(service))) {
        best = endpoints::none;
        for (const json::value& subset : list_at(*own, "subsets"))
            best = std::max(best, list_at(subset, "addresses").empty() ? endpoints::unready
                                                                       : endpoints::ready);
    }
    if (best == endpoints::ready)
        return best;
    const auto& by_service = cache.memoize(fmt::format("slices {}", ns), [&] {
        std::map<std::string_view, endpoints> states;
        for (const json::value* slice : cache.list("EndpointSlice", ns).items) {
            endpoints& state =
                states[text_field(map_at(*slice, "metadata.labels"), "kubernetes.io/service-name")];
            state = std::max(state, endpoints::none);
            for (const json::value& one : list_at(*slice, "endpoints"))
                state =
                    std::max(state, value_at(one, "conditions.ready") == false ? endpoints::unready
                                                                               : endpoints::ready);
        }
        return states;
    });
    const auto sliced = by_service.find(name_of(service));
    return sliced == by_service.end() ? best : std::max(best, sliced->second);
}

objects workloads_behind(const json::value& service, object_cache& cache) {
    const json::object& selector = map_at(service, "spec.selector");
    objects workloads;
    if (selector.empty())
        return workloads;
    const auto add = [&](const json::value& workload) {
        if (std::ranges::find(workloads, &workload) == workloads.end())
            workloads.push_back(&workload);
    };
    for (const json::value* pod : cache.with_labels("Pod", namespace_of(service), selector))
        add(cache.top_owner(*pod));
    for (const std::string_view kind : {"Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob"})
        for (const json::value* workload : cache.with_labels(kind, namespace_of(service), selector))
            add(cache.top_owner(*workload));
    // A Deployment's old ReplicaSets will make no more pods, but another controller's may.
    for (const json::value* set : cache.with_labels("ReplicaSet", namespace_of(service), selector))
        if (text_at(controller_of(*set), "kind") != "Deployment")
            add(*set);
    return workloads;
}

void add_backend_victims(finding& found, const json::value& service, object_cache& cache) {
    found.affects.push_back(target_of(service));
    for (const json::value* workload : workloads_behind(service, cache))
        found.affects.push_back(target_of(*workload));
}

diagnosis analyze_service(const json::value& service, object_cache& cache) {
    diagnosis found = diagnose_backends(service, cache);
    check_load_balancer(service, found, cache);
    return found;
}

} // namespace belay::kubernetes
