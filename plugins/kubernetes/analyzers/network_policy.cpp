// Whether NetworkPolicies keep one pod from another. Where a rule cannot be judged (an address
// block, a port, a namespace that was not read), it is taken to allow.
#include "analyzers/rules.hpp"

#include "cluster/selector.hpp"

namespace belay::kubernetes {
namespace {

struct direction {
    std::string_view type;
    std::string_view rules;
    std::string_view peers;
    std::string_view subcause;
};

constexpr direction inbound{"Ingress", "spec.ingress", "from", "ingress_denied"};
constexpr direction outbound{"Egress", "spec.egress", "to", "egress_denied"};

objects policies_on(const json::value& pod, const direction& way, object_cache& cache) {
    objects policies = cache.selecting("NetworkPolicy", namespace_of(pod), pod_labels(pod));
    std::erase_if(policies, [&](const json::value* policy) {
        const json::array& types = list_at(*policy, "spec.policyTypes");
        const bool applies = types.empty()
                                 ? way.type == inbound.type || !list_at(*policy, way.rules).empty()
                                 : std::ranges::find(types, json::value(way.type)) != types.end();
        return !applies || !selects(value_at(*policy, "spec.podSelector"), pod_labels(pod));
    });
    return policies;
}

bool may_be_peer(const json::value& peer, std::string_view policy_ns, const json::value& pod,
                 object_cache& cache) {
    if (value_at(peer, "ipBlock").is_object())
        return true;
    if (!selects(value_at(peer, "podSelector"), pod_labels(pod)))
        return false;
    const json::value& namespaces = value_at(peer, "namespaceSelector");
    if (namespaces.is_null())
        return namespace_of(pod) == policy_ns;
    const json::value* own = cache.find("Namespace", "", namespace_of(pod));
    return !own || selects(namespaces, map_at(*own, "metadata.labels"));
}

/// A policy on `pod`, if it has some and none lets `other` through.
const json::value* blocking_policy(const json::value& pod, const json::value& other,
                                   const direction& way, object_cache& cache) {
    const objects policies = policies_on(pod, way, cache);
    const auto admits = [&](const json::value& rule) {
        const json::array& peers = list_at(rule, way.peers);
        return peers.empty() || std::ranges::any_of(peers, [&](const json::value& peer) {
                   return may_be_peer(peer, namespace_of(pod), other, cache);
               });
    };
    const bool allowed = std::ranges::any_of(policies, [&](const json::value* policy) {
        return std::ranges::any_of(list_at(*policy, way.rules), admits);
    });
    return policies.empty() || allowed ||
                   !cache.list("NetworkPolicy", namespace_of(pod)).is_complete()
               ? nullptr
               : policies.front();
}

} // namespace

objects ingress_policies(const json::value& pod, object_cache& cache) {
    return cache.list("NetworkPolicy", namespace_of(pod)).is_complete()
               ? policies_on(pod, inbound, cache)
               : objects();
}

std::optional<finding> check_policies(const json::value& caller, const json::value& service,
                                      object_cache& cache) {
    const json::object& selector = map_at(service, "spec.selector");
    if (selector.empty())
        return std::nullopt;
    const json::value* policy = nullptr;
    const direction* way = nullptr;
    for (const json::value* server : cache.with_labels("Pod", namespace_of(service), selector)) {
        way = &outbound;
        policy = blocking_policy(caller, *server, outbound, cache);
        if (!policy) {
            way = &inbound;
            policy = blocking_policy(*server, caller, inbound, cache);
        }
        if (!policy)
            return std::nullopt;
    }
    if (!policy)
        return std::nullopt;
    finding found =
        make_finding(way == &inbound ? service : cache.top_owner(caller), cause::traffic_blocked,
                     way->subcause, {observe(*policy, "spec"), observe(caller, "metadata.labels")});
    found.detail = title_of(*policy);
    found.affects = {target_of(caller), target_of(service)};
    return found;
}

} // namespace belay::kubernetes
