// Addresses that name no Service, or no port of one.
#include "analyzers/rules.hpp"

#include "engine/addresses.hpp"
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

bool leads_nowhere(const address& used, std::string_view ns, object_cache& cache) {
    const auto named = service_named(used.host, ns);
    const json::value* service = named ? cache.find("Service", named->ns, named->name) : nullptr;
    return named && (!service || lacks_forwarded_port(*service, used.port));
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
    offer_fix(
        found, workload,
        {fmt::format("Set {} to use {}.", used.variable, meant.text()),
         {{field, json::value(value)}}},
        [&](const json::value& changed) {
            return std::ranges::any_of(
                addresses_in(used.variable, plain_text(changed.at_pointer(field))),
                [&](const address& one) { return leads_nowhere(one, namespace_of(pod), cache); });
        });
}

finding missing_service(const json::value& pod, const address& used, const target& named,
                        object_cache& cache) {
    evidence seen{used.source(), {"Service/" + named.name, "metadata.name", "does not exist"}};
    // A workload of that name which nothing selects has lost its Service, or never got it.
    const json::value* server = cache.find("Deployment", named.ns, named.name);
    if (!server)
        server = cache.find("StatefulSet", named.ns, named.name);
    if (server && !cache.services_selecting(named.ns, pod_labels(*server)).empty())
        server = nullptr;
    if (server)
        seen.emplace_back(title_of(*server), "Services", "none selects its pods");
    const json::value* quota =
        server ? full_quota(named.ns, {"services", "count/services"}, cache) : nullptr;
    if (quota)
        seen.insert(seen.begin(), observe(*quota, "status"));

    finding found = pod_finding(pod, cache, quota ? cause::quota_exceeded : cause::bad_address,
                                quota ? "service_quota" : "unknown_service", std::move(seen));
    found.harm = server ? harm::degraded : harm::latent;
    if (server)
        found.affects.push_back(target_of(*server));
    if (quota)
        found.subject = target_of(*quota);
    if (const json::value* similar = server ? nullptr : similar_service(named, used.port, cache)) {
        found.seen.push_back(observe(*similar, "spec.ports"));
        address meant = used;
        meant.host.replace(used.host.find(named.name), named.name.size(), name_of(*similar));
        offer_variable_fix(found, pod, used, meant, cache);
    }
    return found;
}

} // namespace

std::optional<finding> check_address(const json::value& pod, const address& used,
                                     object_cache& cache) {
    const auto named = service_named(used.host, namespace_of(pod));
    if (!named || mentions(plain_text(value_at(pod, "spec.hostAliases")), {'"' + used.host + '"'}))
        return std::nullopt;
    const json::value* service = cache.find("Service", named->ns, named->name);
    if (service ? !lacks_forwarded_port(*service, used.port)
                : !cache.is_absent("Service", named->ns, named->name))
        return std::nullopt;

    finding found = service ? pod_finding(pod, cache, cause::bad_address, "unknown_service_port",
                                          {used.source(), observe(*service, "spec.ports")})
                            : missing_service(pod, used, *named, cache);
    found.address = address_key(*named, service ? used.port : 0);
    found.detail = used.text();
    if (!service)
        return found;
    found.harm = harm::latent;
    if (const json::array& ports = list_at(*service, "spec.ports"); ports.size() == 1)
        offer_variable_fix(found, pod, used, {used.host, number_at(ports[0], "port")}, cache);
    return found;
}

diagnosis diagnose_addresses(const json::value& pod, object_cache& cache) {
    diagnosis found;
    if (bypasses_cluster_dns(pod_spec(pod)))
        return found;
    for (const address& used : addresses_of(pod, cache))
        if (used.is_certain)
            if (auto wrong = check_address(pod, used, cache))
                found.add(std::move(*wrong));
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
