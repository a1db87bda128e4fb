// Whether NetworkPolicies keep one pod from another. Where a rule cannot be judged (an address
// block, a named port, a namespace that was not read, a network plugin's own kind of policy), it is
// taken to allow.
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
    if (true_at(pod, "spec.hostNetwork"))
        return {};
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
    if (value_at(peer, "ipBlock").is_object() || true_at(pod, "spec.hostNetwork"))
        return true;
    if (!selects(value_at(peer, "podSelector"), pod_labels(pod)))
        return false;
    const json::value& namespaces = value_at(peer, "namespaceSelector");
    if (namespaces.is_null())
        return namespace_of(pod) == policy_ns;
    const json::value* own = cache.find("Namespace", "", namespace_of(pod));
    return !own || selects(namespaces, map_at(*own, "metadata.labels"));
}

/// The pods' ports that a Service forwards to. Empty if they are not known.
std::vector<std::int64_t> forwarded_ports(const json::value& service) {
    std::vector<std::int64_t> ports;
    for (const json::value& port : list_at(service, "spec.ports")) {
        if (value_at(port, "targetPort").is_string() ||
            text_at(service, "spec.clusterIP") == "None")
            return {};
        ports.push_back(number_at(port, "targetPort", number_at(port, "port")));
    }
    if (!ports.empty()) // A mesh tunnels all ports through one: Istio's, or Linkerd's.
        for (const std::int64_t tunnel : {15008, 4143})
            ports.push_back(tunnel);
    return ports;
}

bool may_open(const json::value& rule, const std::vector<std::int64_t>& ports) {
    const json::array& opened = list_at(rule, "ports");
    return opened.empty() || ports.empty() ||
           std::ranges::any_of(opened, [&](const json::value& range) {
               const std::int64_t first = number_at(range, "port");
               return first == 0 || std::ranges::any_of(ports, [&](std::int64_t port) {
                          return first <= port && port <= number_at(range, "endPort", first);
                      });
           });
}

/// A policy on `pod`, if it has some and none opens one of the ports to a peer that is wanted.
const json::value* blocking_policy(const json::value& pod, const direction& way,
                                   const std::vector<std::int64_t>& ports,
                                   const std::function<bool(const json::value& peer)>& is_wanted,
                                   object_cache& cache) {
    const objects policies = policies_on(pod, way, cache);
    const auto admits = [&](const json::value& rule) {
        const json::array& peers = list_at(rule, way.peers);
        return may_open(rule, ports) && (peers.empty() || std::ranges::any_of(peers, is_wanted));
    };
    const bool allowed = std::ranges::any_of(policies, [&](const json::value* policy) {
        return std::ranges::any_of(list_at(*policy, way.rules), admits);
    });
    return policies.empty() || allowed ||
                   !cache.list("NetworkPolicy", namespace_of(pod)).is_complete() ||
                   cache.may_have_custom("NetworkPolicy", namespace_of(pod))
               ? nullptr
               : policies.front();
}

} // namespace

const json::value* policy_that_closes(const json::value& service, const json::value& pod,
                                      object_cache& cache) {
    return blocking_policy(
        pod, inbound, forwarded_ports(service), [](const json::value&) { return true; }, cache);
}

std::optional<finding> check_dns_policies(const json::value& caller, object_cache& cache) {
    const auto may_be_dns = [&](const json::value& peer) {
        return value_at(peer, "ipBlock").is_object() ||
               value_at(peer, "namespaceSelector").is_object() ||
               namespace_of(caller) == "kube-system";
    };
    // OpenShift's DNS pods listen on 5353.
    const json::value* policy = blocking_policy(caller, outbound, {53, 5353}, may_be_dns, cache);
    if (!policy)
        return std::nullopt;
    finding found = pod_finding(caller, cache, cause::traffic_blocked, outbound.subcause,
                                {observe(*policy, "spec")});
    found.detail = title_of(*policy) + " does not allow DNS, on port 53";
    return found;
}

std::optional<finding> check_policies(const json::value& caller, const json::value& service,
                                      object_cache& cache) {
    const json::object& selector = map_at(service, "spec.selector");
    if (selector.empty() || !cache.list("Pod", namespace_of(service)).is_complete())
        return std::nullopt;
    const std::vector<std::int64_t> ports = forwarded_ports(service);
    const auto between = [&](const json::value& pod, const json::value& other,
                             const direction& way) {
        const auto is_other = [&](const json::value& peer) {
            return may_be_peer(peer, namespace_of(pod), other, cache);
        };
        return blocking_policy(pod, way, ports, is_other, cache);
    };
    const json::value* policy = nullptr;
    const direction* way = nullptr;
    for (const json::value* server : cache.with_labels("Pod", namespace_of(service), selector)) {
        way = &outbound;
        policy = between(caller, *server, outbound);
        if (!policy) {
            way = &inbound;
            policy = between(*server, caller, inbound);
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
