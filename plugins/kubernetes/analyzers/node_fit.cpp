#include "analyzers/node_fit.hpp"

#include "analyzers/rules.hpp"
#include "cluster/selector.hpp"
#include "engine/quantity.hpp"
#include "support/text/ascii.hpp"

namespace belay::kubernetes {
namespace {

constexpr std::string_view cordon_taint = "node.kubernetes.io/unschedulable";

const json::object& node_labels(const json::value& node) {
    return map_at(node, "metadata.labels");
}

bool meets_requirement(const json::object& labels, const json::value& requirement) {
    const std::string_view operation = text_at(requirement, "operator");
    if (!is_one_of(operation, {"Gt", "Lt"})) {
        json::object selector;
        selector["matchExpressions"].emplace_array().push_back(requirement);
        return selects(std::move(selector), labels);
    }
    const json::value* label = labels.if_contains(text_at(requirement, "key"));
    const json::array& values = list_at(requirement, "values");
    const auto own = label ? parse_quantity(*label) : std::nullopt;
    const auto bound = values.empty() ? std::nullopt : parse_quantity(values[0]);
    return own && bound && (operation == "Gt" ? own > bound : own < bound);
}

bool meets_term(const json::value& node, const json::value& term) {
    const json::object fields{{"metadata.name", name_of(node)}};
    const json::array& on_labels = list_at(term, "matchExpressions");
    const json::array& on_fields = list_at(term, "matchFields");
    const auto meets_all = [](const json::object& values, const json::array& requirements) {
        return std::ranges::all_of(
            requirements, [&](const json::value& one) { return meets_requirement(values, one); });
    };
    return (!on_labels.empty() || !on_fields.empty()) && meets_all(node_labels(node), on_labels) &&
           meets_all(fields, on_fields);
}

bool tolerates(const json::value& spec, const json::value& taint) {
    return std::ranges::any_of(list_at(spec, "tolerations"), [&](const json::value& toleration) {
        return is_one_of(text_at(toleration, "effect"), {"", text_at(taint, "effect")}) &&
               is_one_of(text_at(toleration, "key"), {"", text_at(taint, "key")}) &&
               (text_at(toleration, "operator") == "Exists" ||
                plain_text(value_at(toleration, "value")) == plain_text(value_at(taint, "value")));
    });
}

/// A null selector selects every node.
bool meets_selector(const json::value& node, const json::value& required) {
    return required.is_null() ||
           std::ranges::any_of(list_at(required, "nodeSelectorTerms"),
                               [&](const json::value& term) { return meets_term(node, term); });
}

/// The least that the pod needs: the sum for its containers, or what an init container asks.
std::map<std::string, double> requests_of(const json::value& spec) {
    std::map<std::string, double> needs;
    for (const bool init : {false, true}) {
        for (const json::value& one : list_at(spec, init ? "initContainers" : "containers")) {
            for (const json::key_value_pair& request : map_at(one, "resources.requests")) {
                double& need = needs[request.key()];
                const double amount = parse_quantity(request.value()).value_or(0);
                need = init ? std::max(need, amount) : need + amount;
            }
        }
    }
    return needs;
}

bool names_gpu(std::string_view text) {
    return mentions(support::lower_case(text), {"gpu", "nvidia"});
}

bool is_for_unused_gpu(const json::value& spec, const json::value& taint) {
    return (names_gpu(text_at(taint, "key")) || names_gpu(text_at(taint, "value"))) &&
           std::ranges::none_of(requests_of(spec),
                                [](const auto& need) { return names_gpu(need.first); });
}

} // namespace

bool matches_node_selector(const json::value& spec, const json::value& node) {
    return has_labels(node_labels(node), map_at(spec, "nodeSelector"));
}

bool selector_matches_any(const json::value& spec, const objects& nodes) {
    return std::ranges::any_of(
        nodes, [&](const json::value* node) { return matches_node_selector(spec, *node); });
}

bool matches_node_affinity(const json::value& spec, const json::value& node) {
    return meets_selector(
        node,
        value_at(spec, "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution"));
}

bound_volumes volumes_of(const json::value& pod, object_cache& cache) {
    bound_volumes found;
    for (const json::value& mounted : list_at(pod, "spec.volumes")) {
        const std::string_view name = text_at(mounted, "persistentVolumeClaim.claimName");
        if (name.empty())
            continue;
        const json::value* claim = cache.find("PersistentVolumeClaim", namespace_of(pod), name);
        if (claim && text_at(*claim, "spec.volumeName").empty())
            continue;
        if (const json::value* volume =
                claim ? cache.find("PersistentVolume", "", text_at(*claim, "spec.volumeName"))
                      : nullptr)
            found.items.push_back(volume);
        else
            found.are_all_read = false;
    }
    return found;
}

bool bound_volumes::allow(const json::value& node) const {
    return std::ranges::all_of(items, [&](const json::value* volume) {
        return meets_selector(node, value_at(*volume, "spec.nodeAffinity.required"));
    });
}

bool is_large_enough(const json::value& spec, const json::value& node) {
    const json::object& room = map_at(node, "status.allocatable");
    return room.empty() || std::ranges::all_of(requests_of(spec), [&](const auto& need) {
               const json::value* has = room.if_contains(need.first);
               return need.second <= (has ? parse_quantity(*has).value_or(0) : 0);
           });
}

bool is_cordoned_for(const json::value& spec, const json::value& node) {
    return true_at(node, "spec.unschedulable") &&
           !tolerates(spec, json::object{{"key", cordon_taint}, {"effect", "NoSchedule"}});
}

bool is_control_plane(const json::value& node) {
    const json::object& labels = node_labels(node);
    const auto is_role = [](std::string_view key) {
        return is_one_of(
            key, {"node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master"});
    };
    return text_field(labels, "kubernetes.io/role") == "master" ||
           std::ranges::any_of(labels, is_role, &json::key_value_pair::key) ||
           std::ranges::any_of(list_at(node, "spec.taints"), [&](const json::value& taint) {
               return is_role(text_at(taint, "key"));
           });
}

objects untolerated_taints(const json::value& spec, const json::value& node) {
    objects taints;
    for (const json::value& taint : list_at(node, "spec.taints"))
        if (text_at(taint, "effect") != "PreferNoSchedule" &&
            text_at(taint, "key") != cordon_taint && !tolerates(spec, taint))
            taints.push_back(&taint);
    return taints;
}

bool is_kept_for_gpu_pods(const json::value& spec, const json::value& node) {
    return std::ranges::any_of(untolerated_taints(spec, node), [&](const json::value* taint) {
        return is_for_unused_gpu(spec, *taint);
    });
}

bool is_fit_to_tolerate(const json::value& spec, const json::value& taint) {
    return !is_for_unused_gpu(spec, taint) &&
           !mentions(support::lower_case(text_at(taint, "key")),
                     {"kubernetes.io/", "karpenter.sh/", "criticaladdonsonly", "tobedeleted",
                      "not-ready", "notready", "unready", "uninitialized", "startup", "terminat"});
}

bool anti_affinity_excludes(const json::value& pod, const objects& nodes, object_cache& cache) {
    std::map<std::string_view, std::set<std::string_view>> taken; // Values, by topology key.
    for (const json::value& term : list_at(
             pod, "spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution")) {
        const json::value& selector = value_at(term, "labelSelector");
        const std::string_view key = text_at(term, "topologyKey");
        for (const json::value* other :
             cache.with_labels("Pod", namespace_of(pod), map_at(selector, "matchLabels"))) {
            const std::string_view host = text_at(*other, "spec.nodeName");
            if (host.empty() || has_finished(*other) || !selects(selector, pod_labels(*other)))
                continue;
            if (const json::value* node = cache.find("Node", "", host))
                taken[key].insert(text_field(node_labels(*node), key));
        }
    }
    return !nodes.empty() && std::ranges::all_of(nodes, [&](const json::value* node) {
        return std::ranges::any_of(taken, [&](const auto& domain) {
            const std::string_view own = text_field(node_labels(*node), domain.first);
            return !own.empty() && domain.second.contains(own);
        });
    });
}

} // namespace belay::kubernetes
