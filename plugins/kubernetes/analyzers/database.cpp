// Finds the database that refuses a client.
#include "analyzers/rules.hpp"

namespace belay::kubernetes {
namespace {

objects servers_among(const objects& services, int port, object_cache& cache) {
    objects servers;
    for (const json::value* service : services)
        if (has_service_port(*service, port))
            for (const json::value* workload : workloads_behind(*service, cache))
                if (std::ranges::find(servers, workload) == servers.end())
                    servers.push_back(workload);
    return servers;
}

/// A Helm chart prefixes each object's name with the release name.
bool shares_prefix(const json::value& client, const json::value& server) {
    const std::string_view name = name_of(client);
    return name_of(server).starts_with(name.substr(0, name.find('-')));
}

} // namespace

finding database_finding(const json::value& pod, std::string_view container,
                         const log_match& refusal, const objects& named, object_cache& cache) {
    finding found = pod_finding(pod, cache, cause::dependency_failing, refusal.name, {});
    // The database itself reports it.
    if (declares_port(item_with(list_at(pod, "spec.containers"), "name", container),
                      refusal.server_port))
        return found;
    const json::value& client = cache.top_owner(pod);
    objects servers = servers_among(named, refusal.server_port, cache);
    std::string_view how = "the client's configuration names its Service";
    // The address is often in a Secret, which is not read.
    const object_list& services = cache.list("Service", namespace_of(pod));
    const auto is_elsewhere = [&](const address& used) { return used.port == refusal.server_port; };
    if (servers.empty() && services.is_complete() &&
        std::ranges::none_of(addresses_of(pod, cache), is_elsewhere)) {
        servers = cache.memoize(
            fmt::format("servers {}:{}", namespace_of(pod), refusal.server_port),
            [&] { return servers_among(services.items, refusal.server_port, cache); });
        how = "inferred: the namespace's only server on that database's port";
        if (servers.size() > 1) {
            std::erase_if(servers,
                          [&](const json::value* one) { return !shares_prefix(client, *one); });
            how = "inferred: of the servers on that database's port, only its name starts as the "
                  "client's does";
        }
    }
    if (servers.size() == 1) {
        found.subject = target_of(*servers.front());
        found.seen.emplace_back(title_of(*servers.front()), "why this server", how);
    } else {
        found.detail = "a database that it uses, which could not be identified";
    }
    return found;
}

} // namespace belay::kubernetes
