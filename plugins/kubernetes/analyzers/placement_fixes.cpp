#include "analyzers/placement_fixes.hpp"

#include "analyzers/node_fit.hpp"
#include "analyzers/rules.hpp"
#include "cluster/selector.hpp"
#include "engine/fixes.hpp"
#include "support/text/ascii.hpp"

namespace belay::kubernetes {
namespace {

/// Real values of these labels differ by a letter, as "us-east-1a" and "us-east-1b" do.
bool has_similar_values(std::string_view label) {
    return mentions(support::lower_case(label),
                    {"zone", "region", "instance", "machine", "hostname"});
}

/// The selector with its typos corrected. Adds the nodes' actual label values to `seen`.
json::object nearest_selector(const json::value& spec, const objects& nodes, evidence& seen) {
    json::object selector;
    for (const json::key_value_pair& wanted : map_at(spec, "nodeSelector")) {
        const std::string value = plain_text(wanted.value());
        std::set<std::string_view> values;
        std::set<std::pair<std::string_view, std::string_view>> near;
        for (const json::value* node : nodes) {
            const json::object& labels = map_at(*node, "metadata.labels");
            for (const json::key_value_pair& label : labels) {
                const std::string_view own = text_field(labels, label.key());
                if (label.key() == wanted.key())
                    values.insert(own);
                if (is_near_miss(own, value) && is_near_miss(label.key(), wanted.key()))
                    near.emplace(label.key(), own);
            }
        }
        seen.emplace_back(
            "Nodes", fmt::format("metadata.labels[{}]", std::string_view(wanted.key())),
            values.empty() ? "no node has this label"
                           : fmt::format("values on some nodes: {}", fmt::join(values, ", ")));
        if (near.size() == 1 && !has_similar_values(wanted.key()))
            selector[near.begin()->first] = near.begin()->second;
        else
            selector[wanted.key()] = wanted.value();
    }
    return selector;
}

} // namespace

void offer_selector_fix(finding& found, const json::value& pod, const objects& candidates,
                        object_cache& cache) {
    const json::object meant =
        nearest_selector(pod_spec(pod), cache.list("Node", "").items, found.seen);
    const json::value& workload = cache.top_owner(pod);
    const auto pointer = template_pointer(workload);
    const auto events = cache.events_of(pod);
    // With an autoscaler, the selector may be right for a pool that has no node now.
    if (!pointer || last_event(events, is_from_node_autoscaler))
        return;
    offer_fix(found, workload,
              {fmt::format("Select nodes by {}, which they have.", labels_text(meant)),
               {{*pointer + "/nodeSelector", meant}}},
              [&](const json::value& changed) {
                  return !selector_matches_any(pod_spec(changed), candidates);
              });
}

void offer_uncordon(finding& found, const json::value& pod, const json::value& node) {
    if (is_control_plane(node))
        return;
    offer_fix(found, node,
              {fmt::format("Uncordon {}, if its maintenance is over.", name_of(node)),
               {{"/spec/unschedulable", nullptr}},
               kubectl("uncordon", target_of(node)),
               kubectl("cordon", target_of(node))},
              [&](const json::value& changed) { return is_cordoned_for(pod_spec(pod), changed); });
}

void offer_toleration(finding& found, const json::value& pod, const json::value& node,
                      object_cache& cache) {
    const json::value& workload = cache.top_owner(pod);
    const auto pointer = template_pointer(workload);
    if (!pointer || is_control_plane(node))
        return;
    json::array tolerations = list_at(pod_spec(workload), "tolerations");
    for (const json::value* taint : untolerated_taints(pod_spec(pod), node)) {
        if (!is_fit_to_tolerate(pod_spec(pod), *taint))
            return;
        tolerations.emplace_back(json::object{{"key", text_at(*taint, "key")},
                                              {"operator", "Equal"},
                                              {"value", plain_text(value_at(*taint, "value"))},
                                              {"effect", text_at(*taint, "effect")}});
    }
    offer_fix(found, workload,
              {fmt::format("Tolerate {}, if this workload belongs on such nodes.", found.detail),
               {{*pointer + "/tolerations", tolerations}}},
              [&](const json::value& changed) {
                  return !untolerated_taints(pod_spec(changed), node).empty();
              });
}

} // namespace belay::kubernetes
