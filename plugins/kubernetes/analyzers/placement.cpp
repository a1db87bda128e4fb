// Why the scheduler refuses a pod. Its message gives each node's first objection only, so the nodes
// are judged too.
#include "analyzers/node_fit.hpp"
#include "analyzers/placement_fixes.hpp"
#include "analyzers/rules.hpp"
#include "analyzers/scheduler_message.hpp"
#include "cluster/selector.hpp"

namespace belay::kubernetes {
namespace {

constexpr std::size_t nodes_shown = 3;

/// What keeps a pod off a node that has the labels it asks for. A later one is harder to lift.
enum class obstacle : std::uint8_t { none, cordon, taint, cordon_and_taint, node_fault };

class placement_rules {
public:
    placement_rules(const json::value& pod, observation objection, object_cache& cache)
        : pod_(pod), spec_(pod_spec(pod)), objection_(std::move(objection)),
          message_(objection_.value), cache_(cache), nodes_(cache.list("Node", "")),
          volumes_(volumes_of(pod, cache)) {
        for (const json::value* node : nodes_.items)
            if (matches_node_selector(spec_, *node) && matches_node_affinity(spec_, *node))
                matching_.push_back(node);
    }

    diagnosis judge() const {
        if (message_.scarcest_resource().empty() && message_.later_filter().empty())
            return message_.has_only_early_objections() ? by_nodes() : inconclusive();
        diagnosis made = by_later_objection();
        for (finding& found : made.findings)
            if (found.subcause != "pod_affinity")
                add_nodes_out_of_service(found);
        return made;
    }

private:
    /// Taints and selectors are filtered first. A node with any other objection is one that the
    /// pod may use, so that objection outranks the other nodes'.
    diagnosis by_later_objection() const {
        const std::string_view placement = message_.later_filter();
        if (!message_.scarcest_resource().empty()) {
            const objects usable = with_obstacle(matching_, obstacle::none);
            // More room would not help if the nodes that lack it are excluded anyway.
            if (nodes_.is_complete() && !usable.empty() && allowed_by_volumes(usable).empty()) {
                diagnosis made = volume_conflict();
                made.merge(lack_of_room());
                made.findings.back().is_symptom = true;
                return made;
            }
            if (placement != "pod_anti_affinity")
                return lack_of_room();
            if (!nodes_.is_complete() || !cache_.list("Pod", namespace_of(pod_)).is_complete())
                return inconclusive();
            if (!anti_affinity_excludes(pod_, usable, cache_))
                return lack_of_room();
        }
        if (placement == "volume_node_conflict")
            return volume_conflict();
        return misplaced(placement, {observe(pod_, "spec.affinity"),
                                     observe(pod_, "spec.topologySpreadConstraints")});
    }

    /// The pod may wait only because a node that could take it is lost or cordoned.
    void add_nodes_out_of_service(finding& found) const {
        if (!volumes_.are_all_read)
            return;
        const auto marks_state = [](const json::value* taint) {
            return mentions(text_at(*taint, "key"),
                            {"node.kubernetes.io/", "kubernetes.io/shutdown", "not-ready"});
        };
        for (const json::value* node : allowed_by_volumes(among_candidates(matching_))) {
            const bool is_lost = diagnose(*node, cache_).find(cause::node_not_ready) != nullptr;
            if ((!is_lost && !is_cordoned_for(spec_, *node)) || !is_large_enough(spec_, *node) ||
                !std::ranges::all_of(untolerated_taints(spec_, *node), marks_state))
                continue;
            if (is_lost && found.depends_on.size() < nodes_shown)
                found.depends_on.push_back(target_of(*node));
            else if (!is_lost && found.detail.empty())
                found.detail = fmt::format("{} could take it, but is cordoned", name_of(*node));
        }
    }

    objects allowed_by_volumes(objects nodes) const {
        std::erase_if(nodes, [&](const json::value* node) { return !volumes_.allow(*node); });
        return nodes;
    }

    diagnosis volume_conflict() const {
        return misplaced("volume_node_conflict",
                         field_of_some(volumes_.items, "spec.nodeAffinity"));
    }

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

        // Lifting an obstacle helps only on a node that could then take the pod.
        objects able = allowed_by_volumes(meant);
        if (able.empty())
            return nodes_.is_complete() ? volume_conflict() : inconclusive();
        std::erase_if(able,
                      [&](const json::value* node) { return !is_large_enough(spec_, *node); });
        if (able.empty())
            return too_small(allowed_by_volumes(meant));
        objects ordinary = able;
        std::erase_if(ordinary,
                      [&](const json::value* node) { return is_kept_for_gpu_pods(spec_, *node); });
        if (!ordinary.empty())
            return by_obstacles(ordinary);
        return nodes_.is_complete() ? taint(able) : inconclusive();
    }

    /// No single change would let the pod run, so there is no subcause and no fix.
    diagnosis too_small(const objects& nodes) const {
        if (!nodes_.is_complete() || !with_obstacle(nodes, obstacle::node_fault).empty())
            return inconclusive();
        diagnosis made = misplaced("", {observe(*nodes.front(), "spec.taints"),
                                        observe(*nodes.front(), "status.allocatable")});
        made.findings.front().detail = "the nodes are also too small for its requests";
        return made;
    }

    diagnosis by_obstacles(const objects& meant) const {
        if (const objects faulty = with_obstacle(meant, obstacle::node_fault); !faulty.empty()) {
            // A volume that was not read may tie the pod to another node.
            const bool has_no_other = nodes_.is_complete() && faulty.size() == meant.size();
            return volumes_.are_all_read || has_no_other ? faulty_nodes(faulty) : inconclusive();
        }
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

    diagnosis unmatched_labels() const {
        if (nodes_.items.empty() || !message_.mentions_labels())
            return misplaced("", placement_fields());
        if (selector_matches_any(spec_, among_candidates(nodes_.items)))
            return misplaced("node_affinity_unmatched", placement_fields());
        diagnosis made = misplaced("node_selector_unmatched", placement_fields());
        finding& found = made.findings.front();
        found.detail = labels_text(map_at(spec_, "nodeSelector"));
        offer_selector_fix(found, pod_, among_candidates(nodes_.items), cache_);
        return made;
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
        offer_uncordon(found, pod_, node);
        return made;
    }

    diagnosis taint(const objects& nodes) const {
        diagnosis made = misplaced("taint_not_tolerated", field_of_some(nodes, "spec.taints"));
        const json::value& node = *nodes.front();
        finding& found = made.findings.front();
        found.detail = text_at(*untolerated_taints(spec_, node).back(), "key");
        if (matches_node_selector(spec_, node))
            offer_toleration(found, pod_, node, cache_);
        else
            found.seen.emplace_back(title_of(node), "metadata.labels",
                                    "also do not match its nodeSelector");
        return made;
    }

    const json::value& pod_;
    const json::value& spec_;
    const observation objection_;
    const scheduler_message message_;
    object_cache& cache_;
    const object_list& nodes_;
    const bound_volumes volumes_;
    objects matching_; // The nodes that have the labels which it asks for.
};

} // namespace

diagnosis diagnose_placement(const json::value& pod, observation objection, object_cache& cache) {
    return placement_rules(pod, std::move(objection), cache).judge();
}

} // namespace belay::kubernetes
