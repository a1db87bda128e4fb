// The addresses in a pod's configuration, and the Services that they name.
#pragma once

#include "engine/object_cache.hpp"

namespace belay::kubernetes {

struct address {
    std::string host;
    std::int64_t port = 0; ///< 0 if none is given.

    std::string object{}; ///< With `field`: where it was found.
    std::string field{};
    std::string container{};
    std::string variable{}; ///< Empty unless it is the literal value of one.

    /// Its form or its variable's name leaves no doubt that it is an address.
    bool is_certain = false;

    std::string text() const;
    observation source() const { return {object, field, text()}; }
};

/// Those in a variable's value, or in a file if `variable` is empty.
std::vector<address> addresses_in(std::string_view variable, std::string_view text);

/// From its variables, arguments and ConfigMaps. Secrets are never read.
std::vector<address> addresses_of(const json::value& pod, object_cache& cache);

/// The ConfigMaps that it mounts and that could be read.
objects mounted_config_maps(const json::value& pod, object_cache& cache);

/// The ConfigMaps that it mounts or takes variables from.
std::set<std::string_view> config_map_names(const json::value& pod);

/// A ConfigMap of the pod that may exist and was not read.
std::optional<observation> unread_config_map(const json::value& pod, object_cache& cache);

/// The Service that a host name can only mean, whether or not it exists: "db", "db.shop" from
/// `shop`, "db.other.svc", "db-0.db.other.svc.cluster.local".
std::optional<target> service_named(std::string_view host, std::string_view ns);

/// The Service that a host name leads to, or null. This also takes the forms that could as well be
/// public names: "db.other", and "db-0.db" for a pod of a headless Service.
const json::value* service_of_host(const std::string& host, std::string_view ns,
                                   object_cache& cache);

/// The namespace's Service with this cluster IP, or null.
const json::value* service_with_ip(std::string_view ip, std::string_view ns, object_cache& cache);

/// "NAMESPACE/NAME" for a Service that does not resolve, with ":PORT" for a port that it lacks.
std::string address_key(const target& service, std::int64_t port = 0);

bool has_service_port(const json::value& service, std::int64_t port);

/// Whether the pod asks a name server that is not the cluster's.
bool bypasses_cluster_dns(const json::value& spec);

/// Whether one is a likely typo for the other. Names that differ only in a number are not.
bool is_near_miss(std::string_view left, std::string_view right);

} // namespace belay::kubernetes
