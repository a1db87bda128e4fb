// Why the scheduler refuses a pod. Its message gives each node's first objection only, so the nodes
// are judged too.
#include "analyzers/node_fit.hpp"
#include "analyzers/rules.hpp"
#include "analyzers/scheduler_message.hpp"
#include "cluster/selector.hpp"
#include "engine/fixes.hpp"

namespace belay::kubernetes {
namespace {

constexpr std::size_t nodes_shown = 3;

/// What keeps a pod off a node that has the labels it asks for. A later one is harder to lift.
enum class obstacle : std::uint8_t { none, cordon, taint, cordon_and_taint, node_fault };

class placement_rules {
public:
    placement_rules(const json::value& pod, observation objection, object_cache& cache)
        : pod_(pod), spec_(pod_spec(pod)), objection_(std::move(objection)),
          message_(objection_.value), cache_(cache), nodes_(cache.list("Node", "")) {
        for (const json::value* node : nodes_.items)
            if (matches_node_selector(spec_, *node) && matches_node_affinity(spec_, *node))
                matching_.push_back(node);
    }

    /// Taints and selectors are filtered first. A node with any other objection is one that the
    /// pod may use, so that objection outranks the other nodes'.
    diagnosis judge() const {
        const std::string_view placement = message_.later_filter();
        if (!message_.scarcest_resource().empty()) {
            if (placement != "pod_anti_affinity")
                return lack_of_room();
            // More room would not help if the nodes that lack it are excluded anyway.
            if (!nodes_.is_complete() || !cache_.list("Pod", namespace_of(pod_)).is_complete())
                return inconclusive();
            if (!anti_affinity_excludes(pod_, with_obstacle(matching_, obstacle::none), cache_))
                return lack_of_room();
        }
        if (!placement.empty())
            return misplaced(placement, {observe(pod_, "spec.affinity"),
                                         observe(pod_, "spec.topologySpreadConstraints")});
        return message_.has_only_early_objections() ? by_nodes() : inconclusive();
    }

private:
    diagnosis inconclusive() const { return diagnosis::inconclusive({objection_}); }

    diagnosis conclude(cause which, std::string_view subcause, evidence seen) const {
        seen.insert(seen.begin(), objection_);
        return diagnosis::of(pod_finding(pod_, cache_, which, subcause, std::move(seen)),
                             placement_causes);
    }

    diagnosis misplaced(std::string_view subcause, evidence seen) const {
        return conclude(cause::placement_mismatch, subcause, std::move(seen));
    }

    diagnosis lack_of_room() const {
        evidence seen{observe(pod_, "spec.resources.requests")};
        for (const std::string list : {"initContainers", "containers"})
            for (const json::value& spec : list_at(spec_, list))
                seen.emplace_back(
                    title_of(pod_),
                    fmt::format("spec.{}[{}].resources.requests", list, text_at(spec, "name")),
                    plain_text(value_at(spec, "resources.requests")));
        if (const objects usable = with_obstacle(matching_, obstacle::none); !usable.empty())
            seen.push_back(observe(*usable.front(), "status.allocatable"));
        return conclude(cause::insufficient_resources, message_.scarcest_resource(), seen);
    }

    obstacle obstacle_on(const json::value& node) const {
        const bool tainted = !untolerated_taints(spec_, node).empty();
        const diagnosis& state = diagnose(node, cache_);
        if (state.find(cause::node_not_ready) || (tainted && !state.findings.empty()))
            return obstacle::node_fault;
        if (is_cordoned_for(spec_, node))
            return tainted ? obstacle::cordon_and_taint : obstacle::cordon;
        return tainted ? obstacle::taint : obstacle::none;
    }

    objects with_obstacle(objects nodes, obstacle kind) const {
        std::erase_if(nodes, [&](const json::value* node) { return obstacle_on(*node) != kind; });
        return nodes;
    }

    /// Drops control-plane nodes, which reject workloads by design. They are kept if there are no
    /// other nodes, or if the pod asks for them.
    objects among_candidates(objects nodes) const {
        const auto is_worker = [](const json::value* node) { return !is_control_plane(*node); };
        if (std::ranges::none_of(nodes_.items, is_worker))
            return nodes;
        const std::string asked = plain_text(value_at(spec_, "nodeSelector")) +
                                  plain_text(value_at(spec_, "affinity.nodeAffinity"));
        std::erase_if(nodes, [&](const json::value* node) {
            return !is_worker(node) &&
                   !mentions(asked, {"control-plane", "master", name_of(*node)});
        });
        return nodes;
    }

    diagnosis by_nodes() const {
        // A taint may mean that the node is down, which only the node can tell.
        if (!nodes_.is_complete() && (matching_.empty() || nodes_.error))
            return message_.may_mean_node_fault() ? inconclusive()
                                                  : misplaced("", placement_fields());
        objects meant = among_candidates(matching_);
        // A pod that is pinned to a node by its name means that node, whatever its labels are now.
        const auto pinned = std::ranges::find(
            nodes_.items, text_field(map_at(spec_, "nodeSelector"), "kubernetes.io/hostname"),
            [](const json::value* node) { return name_of(*node); });
        if (meant.empty() && pinned != nodes_.items.end() &&
            obstacle_on(**pinned) != obstacle::none)
            meant = {*pinned};
        if (meant.empty())
            return unmatched_labels();

        if (const objects faulty = with_obstacle(meant, obstacle::node_fault); !faulty.empty())
            return faulty_nodes(faulty);
        const objects cordoned = with_obstacle(meant, obstacle::cordon);
        const objects tainted = with_obstacle(meant, obstacle::taint);
        // A node has no obstacle, so the scheduler saw other nodes than the ones that were read.
        if (!with_obstacle(meant, obstacle::none).empty())
            return message_.names_built_in_taint() ? inconclusive()
                                                   : misplaced("", placement_fields());
        // A pod that ran before a cordon never needed the tainted nodes.
        if (!cordoned.empty() && (tainted.empty() || cordoned.size() >= tainted.size()))
            return cordon(cordoned);
        return tainted.empty() ? misplaced("", placement_fields()) : taint(tainted);
    }

    evidence placement_fields() const {
        return {observe(pod_, "spec.nodeSelector"), observe(pod_, "spec.affinity.nodeAffinity")};
    }

    diagnosis faulty_nodes(const objects& nodes) const {
        diagnosis all{.ruled_out = {cause::not_scheduled}};
        for (const json::value* node :
             std::span(nodes).first(std::min(nodes.size(), nodes_shown))) {
            finding found = as_pod_finding(pod_, diagnose(*node, cache_).findings.front());
            found.seen.push_back(objection_);
            all.add(std::move(found));
        }
        return all;
    }

    bool fits_no_labels(const json::value& spec) const {
        return std::ranges::none_of(among_candidates(nodes_.items), [&](const json::value* node) {
            return matches_node_selector(spec, *node);
        });
    }

    diagnosis unmatched_labels() const {
        if (nodes_.items.empty() || !message_.mentions_labels())
            return misplaced("", placement_fields());
        if (!fits_no_labels(spec_))
            return misplaced("node_affinity_unmatched", placement_fields());
        diagnosis made = misplaced("node_selector_unmatched", placement_fields());
        finding& found = made.findings.front();
        found.detail = labels_text(map_at(spec_, "nodeSelector"));
        const json::value& workload = cache_.top_owner(pod_);
        const auto pointer = template_pointer(workload);
        const json::object meant = nearest_selector(found.seen);
        if (pointer)
            offer_fix(
                found, workload,
                {fmt::format("Select nodes by {}, which they have.", labels_text(meant)),
                 {{*pointer + "/nodeSelector", meant}}},
                [&](const json::value& changed) { return fits_no_labels(pod_spec(changed)); });
        return made;
    }

    /// The selector with its typos corrected. Adds the nodes' actual label values to `seen`.
    json::object nearest_selector(evidence& seen) const {
        json::object selector;
        for (const json::key_value_pair& wanted : map_at(spec_, "nodeSelector")) {
            const std::string value = plain_text(wanted.value());
            std::set<std::string_view> values;
            std::set<std::pair<std::string_view, std::string_view>> near;
            for (const json::value* node : nodes_.items) {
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
            if (near.size() == 1)
                selector[near.begin()->first] = near.begin()->second;
            else
                selector[wanted.key()] = wanted.value();
        }
        return selector;
    }

    static evidence field_of_some(const objects& nodes, std::string_view path) {
        evidence seen;
        for (const json::value* node : std::span(nodes).first(std::min(nodes.size(), nodes_shown)))
            seen.push_back(observe(*node, path));
        return seen;
    }

    diagnosis cordon(const objects& nodes) const {
        diagnosis made = misplaced("node_cordoned", field_of_some(nodes, "spec.unschedulable"));
        const json::value& node = *nodes.front();
        finding& found = made.findings.front();
        found.detail = name_of(node);
        if (nodes.size() > 1)
            found.detail += fmt::format(" and {} more", nodes.size() - 1);
        if (!is_control_plane(node))
            offer_fix(found, node,
                      {fmt::format("Uncordon {}, if its maintenance is over.", name_of(node)),
                       {{"/spec/unschedulable", nullptr}},
                       kubectl("uncordon", target_of(node)),
                       kubectl("cordon", target_of(node))},
                      [&](const json::value& changed) { return is_cordoned_for(spec_, changed); });
        return made;
    }

    diagnosis taint(const objects& nodes) const {
        diagnosis made = misplaced("taint_not_tolerated", field_of_some(nodes, "spec.taints"));
        const json::value& node = *nodes.front();
        const json::value& workload = cache_.top_owner(pod_);
        finding& found = made.findings.front();
        json::array tolerations = list_at(pod_spec(workload), "tolerations");
        bool is_reserved = is_control_plane(node);
        for (const json::value* taint : untolerated_taints(spec_, node)) {
            found.detail = text_at(*taint, "key");
            is_reserved |= mentions(found.detail, {"kubernetes.io/", "CriticalAddonsOnly",
                                                   "ToBeDeleted", "karpenter.sh/"});
            tolerations.emplace_back(json::object{{"key", text_at(*taint, "key")},
                                                  {"operator", "Equal"},
                                                  {"value", plain_text(value_at(*taint, "value"))},
                                                  {"effect", text_at(*taint, "effect")}});
        }
        if (!matches_node_selector(spec_, node))
            found.seen.emplace_back(title_of(node), "metadata.labels",
                                    "also do not match its nodeSelector");
        else if (const auto pointer = template_pointer(workload); pointer && !is_reserved)
            offer_fix(
                found, workload,
                {fmt::format("Tolerate {}, if this workload belongs on such nodes.", found.detail),
                 {{*pointer + "/tolerations", tolerations}}},
                [&](const json::value& changed) {
                    return !untolerated_taints(pod_spec(changed), node).empty();
                });
        return made;
    }

    const json::value& pod_;
    const json::value& spec_;
    const observation objection_;
    const scheduler_message message_;
    object_cache& cache_;
    const object_list& nodes_;
    objects matching_; // The nodes that have the labels which it asks for.
};

} // namespace

diagnosis diagnose_placement(const json::value& pod, observation objection, object_cache& cache) {
    return placement_rules(pod, std::move(objection), cache).judge();
}

} // namespace belay::kubernetes
