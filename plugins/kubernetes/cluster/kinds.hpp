// Kinds of resources, the words that name them, and the only API paths that are ever built.
#pragma once

#include "support/result.hpp"

#include <belay/json.hpp>

#include <span>
#include <vector>

namespace belay::kubernetes {

struct resource_type {
    std::string kind{};
    std::string api_version{}; ///< "v1", "apps/v1".
    std::string plural{};
    std::vector<std::string> aliases{}; ///< Short names, and the singular.
    bool namespaced = true;

    /// Empty for the core group.
    std::string_view group() const;
};

/// The kinds that every cluster serves at a stable version. They need no discovery.
std::span<const resource_type> built_in_types();

/// `kind` must be one of them.
const resource_type& built_in(std::string_view kind);

/// The Gateway API is installed as custom resources, despite its name.
inline constexpr std::string_view gateway_group = "gateway.networking.k8s.io";

/// Whether the API group is not one of those that Kubernetes itself serves.
inline bool is_custom_group(std::string_view group) {
    return group == gateway_group || (group.find('.') != group.npos && !group.ends_with(".k8s.io"));
}

/// The first type that a word names, in any case: "Deployment", "deploy", "deployments.apps",
/// "deployments.v1.apps".
const resource_type* type_named(std::span<const resource_type> types, std::string_view word);

/// The types of an APIResourceList. Subresources are left out, so none can be asked for.
std::vector<resource_type> discovered_types(const json::value& list, std::string_view api_version);

/// Fails unless the text is a single path segment that needs no escaping. `what` is its role.
result<void> check_name(std::string_view what, std::string_view name);

/// Where a group version is served: "/api/v1", "/apis/apps/v1".
result<std::string> version_path(std::string_view api_version);

/// An empty namespace means all of them.
result<std::string> collection_path(const resource_type& type, std::string_view ns);
result<std::string> object_path(const resource_type& type, std::string_view ns,
                                std::string_view name);

} // namespace belay::kubernetes
