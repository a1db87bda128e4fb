#include "cluster/kinds.hpp"

#include "cluster/object.hpp"
#include "support/text/ascii.hpp"
#include "support/text/text.hpp"

#include <cassert>

namespace belay::kubernetes {
namespace {

/// "GROUP" or "VERSION.GROUP".
bool is_qualifier_of(std::string_view qualifier, const resource_type& type) {
    const std::string version = type.api_version.substr(type.api_version.find('/') + 1);
    return qualifier == type.group() || qualifier == fmt::format("{}.{}", version, type.group());
}

} // namespace

std::string_view resource_type::group() const {
    const std::size_t slash = api_version.find('/');
    return std::string_view(api_version).substr(0, slash == api_version.npos ? 0 : slash);
}

std::span<const resource_type> built_in_types() {
    constexpr const char* admission = "admissionregistration.k8s.io/v1";
    constexpr const char* extensions = "apiextensions.k8s.io/v1";
    static const std::vector<resource_type> types{
        {"Pod", "v1", "pods", {"po"}},
        {"Service", "v1", "services", {"svc"}},
        {"Endpoints", "v1", "endpoints", {"ep"}},
        {"Event", "v1", "events", {"ev"}},
        {"ConfigMap", "v1", "configmaps", {"cm"}},
        {"Secret", "v1", "secrets"},
        {"ServiceAccount", "v1", "serviceaccounts", {"sa"}},
        {"ResourceQuota", "v1", "resourcequotas", {"quota"}},
        {"LimitRange", "v1", "limitranges", {"limits"}},
        {"PersistentVolumeClaim", "v1", "persistentvolumeclaims", {"pvc"}},
        {"PersistentVolume", "v1", "persistentvolumes", {"pv"}, false},
        {"Node", "v1", "nodes", {"no"}, false},
        {"Namespace", "v1", "namespaces", {"ns"}, false},
        {"Deployment", "apps/v1", "deployments", {"deploy"}},
        {"ReplicaSet", "apps/v1", "replicasets", {"rs"}},
        {"StatefulSet", "apps/v1", "statefulsets", {"sts"}},
        {"DaemonSet", "apps/v1", "daemonsets", {"ds"}},
        {"Job", "batch/v1", "jobs"},
        {"CronJob", "batch/v1", "cronjobs", {"cj"}},
        {"HorizontalPodAutoscaler", "autoscaling/v2", "horizontalpodautoscalers", {"hpa"}},
        {"EndpointSlice", "discovery.k8s.io/v1", "endpointslices"},
        {"Ingress", "networking.k8s.io/v1", "ingresses", {"ing"}},
        {"NetworkPolicy", "networking.k8s.io/v1", "networkpolicies", {"netpol"}},
        {"StorageClass", "storage.k8s.io/v1", "storageclasses", {"sc"}, false},
        {"VolumeAttachment", "storage.k8s.io/v1", "volumeattachments", {}, false},
        {"CSINode", "storage.k8s.io/v1", "csinodes", {}, false},
        {"CSIDriver", "storage.k8s.io/v1", "csidrivers", {}, false},
        {"ReplicationController", "v1", "replicationcontrollers", {"rc"}},
        {"ControllerRevision", "apps/v1", "controllerrevisions"},
        {"PodDisruptionBudget", "policy/v1", "poddisruptionbudgets", {"pdb"}},
        {"Lease", "coordination.k8s.io/v1", "leases"},
        {"IngressClass", "networking.k8s.io/v1", "ingressclasses", {}, false},
        {"PriorityClass", "scheduling.k8s.io/v1", "priorityclasses", {"pc"}, false},
        {"RuntimeClass", "node.k8s.io/v1", "runtimeclasses", {}, false},
        {"ValidatingWebhookConfiguration", admission, "validatingwebhookconfigurations", {}, false},
        {"MutatingWebhookConfiguration", admission, "mutatingwebhookconfigurations", {}, false},
        {"APIService", "apiregistration.k8s.io/v1", "apiservices", {}, false},
        {"CustomResourceDefinition",
         extensions,
         "customresourcedefinitions",
         {"crd", "crds"},
         false},
    };
    return types;
}

const resource_type& built_in(std::string_view kind) {
    const auto found = std::ranges::find(built_in_types(), kind, &resource_type::kind);
    assert(found != built_in_types().end());
    return *found;
}

const resource_type* type_named(std::span<const resource_type> types, std::string_view word) {
    const std::string lower = support::lower_case(word);
    const std::size_t dot = lower.find('.');
    const std::string name = lower.substr(0, dot);
    for (const resource_type& type : types) {
        const bool named = name == type.plural || name == support::lower_case(type.kind) ||
                           std::ranges::find(type.aliases, name) != type.aliases.end();
        if (named && (dot == lower.npos || is_qualifier_of(lower.substr(dot + 1), type)))
            return &type;
    }
    return nullptr;
}

std::vector<resource_type> discovered_types(const json::value& list, std::string_view api_version) {
    std::vector<resource_type> types;
    for (const json::value& resource : list_at(list, "resources")) {
        if (!check_name("resource", text_at(resource, "name")))
            continue;
        resource_type type{.kind = std::string(text_at(resource, "kind")),
                           .api_version = std::string(api_version),
                           .plural = std::string(text_at(resource, "name")),
                           .namespaced = true_at(resource, "namespaced")};
        for (const json::value& alias : list_at(resource, "shortNames"))
            type.aliases.push_back(plain_text(alias));
        if (const auto singular = text_at(resource, "singularName"); !singular.empty())
            type.aliases.emplace_back(singular);
        types.push_back(std::move(type));
    }
    return types;
}

result<void> check_name(std::string_view what, std::string_view name) {
    constexpr std::string_view allowed =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._:@";
    if (name.empty() || name.size() > 253 || name == "." || name == ".." ||
        name.find_first_not_of(allowed) != name.npos)
        return fail("\"{}\" is not a valid {}: give the bare name, of letters, digits, - and .",
                    support::printable_line(support::shorten(name, 80)), what);
    return {};
}

result<std::string> version_path(std::string_view api_version) {
    if (api_version == "v1")
        return std::string("/api/v1");
    const std::size_t slash = api_version.find('/');
    if (!check_name("group", api_version.substr(0, slash)) ||
        !check_name("version", api_version.substr(slash + 1)))
        return fail("the server names an API version that is not valid");
    return fmt::format("/apis/{}", api_version);
}

result<std::string> collection_path(const resource_type& type, std::string_view ns) {
    auto root = version_path(type.api_version);
    if (!root)
        return root;
    if (!type.namespaced || ns.empty())
        return fmt::format("{}/{}", *root, type.plural);
    if (const auto valid = check_name("namespace", ns); !valid)
        return valid.error();
    return fmt::format("{}/namespaces/{}/{}", *root, ns, type.plural);
}

result<std::string> object_path(const resource_type& type, std::string_view ns,
                                std::string_view name) {
    if (const auto valid = check_name("name", name); !valid)
        return valid.error();
    if (const auto valid = check_name("namespace", ns); !valid && type.namespaced)
        return valid.error();
    auto path = collection_path(type, ns);
    if (path)
        path->append("/").append(name);
    return path;
}

} // namespace belay::kubernetes
