// A Service that selects no pod.
#include "analyzers/rules.hpp"

#include "cluster/selector.hpp"
#include "engine/fixes.hpp"

namespace belay::kubernetes {
namespace {

/// Beyond this, only a workload with the Service's own name is considered.
constexpr std::size_t max_candidates = 300;

/// Whether the selector asks for a label that a controller or the program sets as it runs. Pointing
/// a leader's Service at every pod would send writes to followers.
bool selects_a_role(const json::value& service, object_cache& cache) {
    const json::object& selector = map_at(service, "spec.selector");
    return std::ranges::any_of(selector, [&](const json::key_value_pair& label) {
        json::object others = selector;
        others.erase(label.key());
        const objects pods =
            others.empty() ? objects() : cache.with_labels("Pod", namespace_of(service), others);
        const bool is_role =
            is_one_of(plain_text(label.value()),
                      {"leader", "master", "primary", "active", "follower", "replica", "slave",
                       "secondary", "standby"}) ||
            mentions(label.key(), {"pod-name", "pod-index", "template-hash", "revision-hash"});
        if (is_role && !cache.list("Pod", namespace_of(service)).is_complete())
            return true;
        return std::ranges::any_of(pods, [&](const json::value* pod) {
            return is_role || (pod_labels(*pod).contains(label.key()) &&
                               !pod_labels(cache.top_owner(*pod)).contains(label.key()));
        });
    });
}

/// Whether each pair of the selector is among the labels, but for a typo in its key or its value.
bool nearly_selects(const json::object& selector, const json::object& labels) {
    return std::ranges::all_of(selector, [&](const json::key_value_pair& wanted) {
        const std::string value = plain_text(wanted.value());
        return std::ranges::any_of(labels, [&](const json::key_value_pair& label) {
            return label.value() == wanted.value() ||
                   (label.key() == wanted.key() && is_near_miss(plain_text(label.value()), value));
        });
    });
}

/// The workload or lone pod that the Service was evidently made for, or null.
const json::value* intended_backend(const json::value& service, object_cache& cache) {
    const std::string_view ns = namespace_of(service);
    for (const std::string_view kind : {"Deployment", "StatefulSet", "DaemonSet", "Pod"})
        if (const json::value* named = cache.find(kind, ns, name_of(service)))
            return named;
    const objects& unserved = cache.memoize(fmt::format("unserved {}", ns), [&] {
        objects owners;
        for (const json::value* pod : cache.list("Pod", ns).items)
            if (const json::value* owner = &cache.top_owner(*pod);
                owners.size() <= max_candidates && !has_finished(*pod) &&
                cache.selecting("Service", ns, pod_labels(*pod)).empty() &&
                std::ranges::find(owners, owner) == owners.end())
                owners.push_back(owner);
        return owners.size() > max_candidates ? objects() : owners;
    });
    objects near;
    std::ranges::copy_if(unserved, std::back_inserter(near), [&](const json::value* owner) {
        return nearly_selects(map_at(service, "spec.selector"), pod_labels(*owner)) ||
               is_near_miss(name_of(*owner), name_of(service));
    });
    return near.size() == 1 ? near.front() : nullptr;
}

void offer_selector_fix(finding& found, const json::value& service, const json::value& backend,
                        object_cache& cache) {
    const json::object& own = map_at(backend, "spec.selector.matchLabels");
    const json::object& meant = kind_of(backend) == "Pod" ? pod_labels(backend) : own;
    const objects pods = cache.with_labels("Pod", namespace_of(service), meant);
    // The new selector must not take in another workload's pods.
    if (meant.empty() || !std::ranges::all_of(pods, [&](const json::value* pod) {
            return &cache.top_owner(*pod) == &backend;
        }))
        return;
    offer_fix(
        found, service,
        {fmt::format("Select the pods of {}.", title_of(backend)), {{"/spec/selector", meant}}},
        [&](const json::value& changed) {
            return cache.with_labels("Pod", namespace_of(service), map_at(changed, "spec.selector"))
                .empty();
        });
}

} // namespace

diagnosis diagnose_selector(const json::value& service, object_cache& cache) {
    const std::string_view ns = namespace_of(service);
    const std::string selector = labels_text(map_at(service, "spec.selector"));
    evidence seen{{title_of(service), "spec.selector", selector},
                  {title_of(service), "selected pods",
                   fmt::format("0 of {}", cache.list("Pod", ns).items.size())}};
    const endpoints state = endpoints_of(service, cache);
    // It has no endpoints either if its pods lack a port that it names.
    const auto is_named = [](const json::value& port) {
        return value_at(port, "targetPort").is_string();
    };
    const bool known_empty = state == endpoints::none &&
                             (cache.list("Pod", ns).is_complete() ||
                              std::ranges::none_of(list_at(service, "spec.ports"), is_named));
    if (state > endpoints::none || (!known_empty && !cache.list("Pod", ns).is_complete()))
        return {.gaps = {{title_of(service), "pods", "it may select some that were not read"}}};

    // The selector is right if a workload would make such pods, and only has none now.
    if (const objects workloads = workloads_behind(service, cache); !workloads.empty()) {
        diagnosis idle = diagnosis::inconclusive(std::move(seen), {cause::selector_mismatch});
        for (const json::value* workload : workloads)
            idle.depends_on.push_back(target_of(*workload));
        idle.unhealthy = true;
        return idle;
    }
    bool all_listed = true;
    for (const std::string_view kind : serving_kinds) {
        const object_list& list = cache.list(kind, ns);
        if (list.error && was_refused_or_failed(*list.error))
            return {.unexplained = seen,
                    .gaps = {{title_of(service), "workloads", list.error->message}}};
        all_listed &= list.is_complete();
    }
    const json::value* backend = intended_backend(service, cache);
    // An operator that owns the Service may make such pods itself.
    const bool none_is_coming = known_empty && all_listed && controller_of(service).is_null();
    if (selects_a_role(service, cache) || (!backend && !none_is_coming))
        return {.unexplained = std::move(seen), .unhealthy = known_empty};

    finding found = make_finding(service, cause::selector_mismatch, "no_pod_selected", seen);
    found.harm = backend ? harm::outage : harm::latent;
    found.detail = selector;
    if (backend) {
        found.seen.emplace_back(title_of(*backend), "pod labels",
                                labels_text(pod_labels(*backend)));
        found.affects.push_back(target_of(*backend));
        offer_selector_fix(found, service, *backend, cache);
    }
    diagnosis made = diagnosis::of(std::move(found), {});
    made.unhealthy = true;
    return made;
}

} // namespace belay::kubernetes
