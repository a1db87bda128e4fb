// Whether a snapshot's list of a kind is all that the cluster had.
#include "cluster/selector.hpp"
#include "cluster/snapshot.hpp"

namespace belay::kubernetes {
namespace {

/// The controllers of pods, and the field in which each counts them.
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> pod_counts{
    {{"ReplicaSet", "status.replicas"},
     {"StatefulSet", "status.replicas"},
     {"DaemonSet", "status.currentNumberScheduled"},
     {"Job", "status.active"}}};

} // namespace

bool share_a_label(const std::vector<const json::value*>& objects) {
    return !objects.empty() &&
           std::ranges::any_of(map_at(*objects.front(), "metadata.labels"), [&](const auto& label) {
               const json::object wanted{{label.key(), label.value()}};
               return std::ranges::all_of(objects, [&](const json::value* object) {
                   return has_labels(map_at(*object, "metadata.labels"), wanted);
               });
           });
}

bool snapshot::is_partial(const type_store& store, std::string_view ns) const {
    const auto partial_in = [&](std::string_view one) {
        const auto place = store.by_namespace.find(one);
        return place == store.by_namespace.end() ? !store.all_namespaces
                                                 : place->second.covered == coverage::partial;
    };
    if (!ns.empty() || !store.type.namespaced)
        return partial_in(ns);
    // Lists of single namespaces add up to all only if the namespaces themselves were listed.
    const bucket* listed = find_bucket(built_in("Namespace"), "");
    const bool knows_all = store.all_namespaces || (listed && listed->covered != coverage::partial);
    return !knows_all || std::ranges::any_of(namespaces_, partial_in);
}

void snapshot::mark_lists_partial(const resource_type* type) {
    for (auto& [key, store] : stores_) {
        if (type && type->kind != store.type.kind)
            continue;
        store.all_namespaces = false;
        for (auto& [ns, place] : store.by_namespace)
            if (place.covered == coverage::presumed)
                place.covered = coverage::partial;
    }
}

void snapshot::detect_filtered_pods() {
    const auto store = stores_.find("Pod.");
    if (store == stores_.end())
        return;
    for (const std::string& ns : namespaces_) {
        if (is_partial(store->second, ns))
            continue;
        bucket& pods = store->second.by_namespace[ns];
        if (pods.covered == coverage::complete)
            continue;
        std::vector<const json::value*> held;
        std::map<std::pair<std::string_view, std::string_view>, std::int64_t> by_controller;
        for (const auto& [name, pod] : pods.objects) {
            held.push_back(&pod);
            if (const json::value& owner = controller_of(pod); owner.is_object())
                ++by_controller[{text_at(owner, "kind"), text_at(owner, "name")}];
        }
        bool some_missing = false;
        bool any_controller = false;
        for (const auto& [kind, count] : pod_counts) {
            const bucket* controllers = find_bucket(built_in(kind), ns);
            if (!controllers)
                continue;
            any_controller = true;
            for (const auto& [name, controller] : controllers->objects) {
                const auto counted = by_controller.find({kind, name});
                some_missing |= number_at(controller, count) >
                                (counted == by_controller.end() ? 0 : counted->second);
            }
        }
        // With no controller to give a count, pods that share a label may have been saved with a
        // selector.
        some_missing |= !any_controller && !by_controller.empty() && share_a_label(held);
        pods.covered = some_missing ? coverage::partial : coverage::presumed;
    }
}

void snapshot::detect_filtered_nodes() {
    const bucket* nodes = find_bucket(built_in("Node"), "");
    const auto pods = stores_.find("Pod.");
    if (!nodes || nodes->covered != coverage::presumed || pods == stores_.end())
        return;
    for (const auto& [ns, place] : pods->second.by_namespace)
        for (const auto& [name, pod] : place.objects)
            if (const std::string_view node = text_at(pod, "spec.nodeName");
                !node.empty() && !nodes->objects.contains(node))
                return mark_lists_partial(&built_in("Node"));
}

} // namespace belay::kubernetes
