// Addresses that name no Service, or no port of one.
#include "analyzers/rules.hpp"

#include "engine/fixes.hpp"

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_services_compared = 500;

/// The one Service whose name is nearly this, or null.
const json::value* similar_service(const target& missing, std::int64_t port, object_cache& cache) {
    objects services = cache.list("Service", missing.ns).items;
    if (services.size() > max_services_compared)
        return nullptr;
    std::erase_if(services, [&](const json::value* service) {
        return !is_near_miss(name_of(*service), missing.name) ||
               (port != 0 && !has_service_port(*service, port));
    });
    return services.size() == 1 ? services.front() : nullptr;
}

/// Clients of a headless or external Service connect to any port that they like.
bool lacks_forwarded_port(const json::value& service, std::int64_t port) {
    return port != 0 && text_at(service, "spec.clusterIP") != "None" &&
           text_at(service, "spec.type") != "ExternalName" && !has_service_port(service, port);
}

bool is_broken_address(const address& used, std::string_view ns, object_cache& cache) {
    const auto named = service_named(used.host, ns);
    const json::value* service = named ? cache.find("Service", named->ns, named->name) : nullptr;
    return named && (!service || lacks_forwarded_port(*service, used.port));
}

/// Whether the host may be something else than the Service that it seems to name.
bool may_resolve_elsewhere(const json::value& pod, const std::string& host, object_cache& cache) {
    if (mentions(plain_text(value_at(pod, "spec.hostAliases")), {'"' + host + '"'}))
        return true;
    // Another domain may be another cluster's, as in "db.shop.svc.clusterset.local".
    if (mentions(host, {".svc"}))
        return !host.ends_with(".svc") && !host.ends_with(".svc.cluster.local");
    if (!list_at(pod, "spec.dnsConfig.searches").empty())
        return true;
    // In the namespace `db`, "db-0.db" is also a pod of a headless Service `db`.
    const std::string_view ns = namespace_of(pod);
    if (!mentions(host, {"."}) || cache.find("Service", ns, host.substr(0, host.find('.'))))
        return false;
    const json::value* service = cache.find("Service", ns, ns);
    return service && text_at(*service, "spec.clusterIP") == "None";
}

/// Replaces a part of the variable's value.
void offer_variable_fix(finding& found, const json::value& pod, const address& used,
                        const address& meant, object_cache& cache) {
    const json::value& workload = cache.top_owner(pod);
    const auto pointer = container_pointer(workload, used.container);
    if (!pointer)
        return;
    const json::array& variables = list_at(workload.at_pointer(*pointer), "env");
    const json::value& variable = item_with(variables, "name", used.variable);
    std::string value(text_at(variable, "value"));
    const std::size_t place = value.rfind(used.text());
    if (place == value.npos)
        return;
    value.replace(place, used.text().size(), meant.text());
    const std::string field =
        fmt::format("{}/env/{}/value", *pointer, &variable - variables.data());
    offer_fix(found, workload,
              {fmt::format("Set {} to use {}.", used.variable, meant.text()),
               {{field, json::value(value)}}},
              [&](const json::value& changed) {
                  return std::ranges::any_of(
                      addresses_in(used.variable, plain_text(changed.at_pointer(field))),
                      [&](const address& one) {
                          return is_broken_address(one, namespace_of(pod), cache);
                      });
              });
}

/// Whether the workload declares a port and no Service selects it. The caller's own workload does
/// not count.
bool lacks_its_service(const json::value& workload, const json::value& caller,
                       object_cache& cache) {
    const auto has_ports = [](const json::value& spec) { return !list_at(spec, "ports").empty(); };
    return &workload != &cache.top_owner(caller) &&
           std::ranges::any_of(list_at(pod_spec(workload), "containers"), has_ports) &&
           cache.selecting("Service", namespace_of(workload), pod_labels(workload)).empty();
}

/// The workload that has lost a Service of its own name, or never got it. Null if there is none.
const json::value* workload_without(const target& service, const json::value& caller,
                                    object_cache& cache) {
    for (const std::string_view kind : {"Deployment", "StatefulSet"})
        if (const json::value* named = cache.find(kind, service.ns, service.name);
            named && lacks_its_service(*named, caller, cache))
            return named;
    return nullptr;
}

diagnosis diagnose_missing_service(const json::value& pod, const address& used, const target& named,
                                   object_cache& cache) {
    finding missing =
        pod_finding(pod, cache, cause::bad_address, "unknown_service",
                    {used.source(), {"Service/" + named.name, "metadata.name", "does not exist"}});
    missing.address = address_key(named);
    missing.detail = used.text();
    const json::value* server = workload_without(named, pod, cache);
    if (!server) {
        missing.harm = harm::latent;
        if (const json::value* similar = similar_service(named, used.port, cache)) {
            missing.seen.push_back(observe(*similar, "spec.ports"));
            address meant = used;
            meant.host.replace(used.host.find(named.name), named.name.size(), name_of(*similar));
            offer_variable_fix(missing, pod, used, meant, cache);
        }
        return diagnosis::of(std::move(missing), {});
    }
    missing.seen.emplace_back(title_of(*server), "Services", "none selects its pods");
    missing.affects.push_back(target_of(*server));
    diagnosis found;
    // The API server leaves no trace of a Service that a quota refused.
    if (const json::value* quota = full_quota(named.ns, {"services", "count/services"}, cache)) {
        finding refused = missing;
        refused.subject = target_of(*quota);
        refused.cause = cause::quota_exceeded;
        refused.subcause = "service_quota";
        refused.seen.insert(refused.seen.begin(), observe(*quota, "status"));
        found.add(std::move(refused));
        missing.is_symptom = true;
    }
    found.add(std::move(missing));
    return found;
}

} // namespace

diagnosis diagnose_address(const json::value& pod, const address& used, object_cache& cache) {
    const auto named = service_named(used.host, namespace_of(pod));
    if (!named || may_resolve_elsewhere(pod, used.host, cache))
        return {};
    const json::value* service = cache.find("Service", named->ns, named->name);
    if (!service && cache.is_absent("Service", named->ns, named->name))
        return diagnose_missing_service(pod, used, *named, cache);
    if (!service)
        return {.gaps = {{"Service/" + named->name, "object", "not read"}}};
    if (!lacks_forwarded_port(*service, used.port))
        return {};

    finding found = pod_finding(pod, cache, cause::bad_address, "unknown_service_port",
                                {used.source(), observe(*service, "spec.ports")});
    found.address = address_key(*named, used.port);
    found.detail = used.text();
    found.harm = harm::latent;
    if (const json::array& ports = list_at(*service, "spec.ports"); ports.size() == 1)
        offer_variable_fix(found, pod, used, {used.host, number_at(ports[0], "port")}, cache);
    return diagnosis::of(std::move(found), {});
}

diagnosis diagnose_addresses(const json::value& pod, object_cache& cache) {
    diagnosis found;
    if (bypasses_cluster_dns(pod_spec(pod)))
        return found;
    for (const address& used : addresses_of(pod, cache))
        if (used.is_certain && used.host != name_of(cache.top_owner(pod)))
            found.merge(diagnose_address(pod, used, cache));
    return found;
}

void offer_dns_fix(finding& found, const json::value& pod, object_cache& cache) {
    const json::value& workload = cache.top_owner(pod);
    const auto pointer = template_pointer(workload);
    if (!pointer)
        return;
    const char* policy =
        true_at(pod, "spec.hostNetwork") ? "ClusterFirstWithHostNet" : "ClusterFirst";
    fix proposed{"Let its pods ask the cluster's DNS.", {{*pointer + "/dnsPolicy", policy}}};
    if (!list_at(pod_spec(workload), "dnsConfig.nameservers").empty())
        proposed.changes.push_back({*pointer + "/dnsConfig/nameservers", nullptr});
    offer_fix(found, workload, proposed,
              [](const json::value& changed) { return bypasses_cluster_dns(pod_spec(changed)); });
}

} // namespace belay::kubernetes
