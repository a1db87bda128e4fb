// Finds the database that refuses a client.
#include "analyzers/rules.hpp"

#include "support/text/ascii.hpp"

#include <re2/re2.h>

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

/// Whether a variable or key of this name may hold the address of the database on this port.
bool names_database(std::string_view name, int port) {
    const std::string lower = support::lower_case(name);
    if (mentions(lower, {"redis", "valkey", "cache"}))
        return port == 6379;
    if (mentions(lower, {"postgres", "pghost", "pg_"}))
        return port == 5432;
    if (mentions(lower, {"mysql", "maria"}))
        return port == 3306;
    if (mentions(lower, {"mongo"}))
        return port == 27017;
    static const RE2 any_database("(?:^|[^a-z])db|db(?:$|[^a-z])|database|datasource|jdbc|sql");
    return port != 6379 && RE2::PartialMatch(lower, any_database);
}

/// Where the pod's configuration names such a database outside the cluster.
std::optional<observation> outside_database(const json::value& pod, int port, object_cache& cache) {
    for (const address& used : addresses_of(pod, cache)) {
        if (used.port != port &&
            !names_database(used.variable.empty() ? used.field : used.variable, port))
            continue;
        const json::value* service = service_of_host(used.host, namespace_of(pod), cache);
        if (service ? text_at(*service, "spec.type") == "ExternalName" : mentions(used.host, {"."}))
            return used.source();
    }
    return std::nullopt;
}

/// With no Service to go by, since the address is often in a Secret, which is not read.
objects inferred_servers(const json::value& pod, int port, std::string_view& how,
                         object_cache& cache) {
    const object_list& services = cache.list("Service", namespace_of(pod));
    const auto is_elsewhere = [&](const address& used) { return used.port == port; };
    if (!services.is_complete() || std::ranges::any_of(addresses_of(pod, cache), is_elsewhere))
        return {};
    objects servers = cache.memoize(fmt::format("servers {}:{}", namespace_of(pod), port),
                                    [&] { return servers_among(services.items, port, cache); });
    how = "inferred: the namespace's only server on that database's port";
    if (servers.size() > 1) {
        const json::value& client = cache.top_owner(pod);
        std::erase_if(servers,
                      [&](const json::value* one) { return !shares_prefix(client, *one); });
        how = "inferred: of the servers on that database's port, only its name starts as the "
              "client's does";
    }
    return servers;
}

} // namespace

finding database_finding(const json::value& pod, std::string_view container,
                         const log_match& refusal, const objects& named, object_cache& cache) {
    finding found = pod_finding(pod, cache, cause::dependency_failing, refusal.name, {});
    // The database itself reports it.
    if (declares_port(item_with(list_at(pod, "spec.containers"), "name", container),
                      refusal.server_port))
        return found;
    objects servers;
    std::string_view how;
    static const RE2 libpq_host(R"(server at \\?"([\w.:-]+))");
    if (std::string host; RE2::PartialMatch(refusal.line, libpq_host, &host)) {
        const json::value* service = service_with_ip(host, namespace_of(pod), cache);
        if (!service)
            service = service_of_host(host, namespace_of(pod), cache);
        if (service)
            servers = workloads_behind(*service, cache);
        how = "the client's error names its Service";
    } else if (auto outside = outside_database(pod, refusal.server_port, cache)) {
        found.seen.push_back(std::move(*outside));
    } else {
        servers = servers_among(named, refusal.server_port, cache);
        how = "the client's configuration names its Service";
        if (servers.empty())
            servers = inferred_servers(pod, refusal.server_port, how, cache);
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
