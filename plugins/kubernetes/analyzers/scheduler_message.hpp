// The scheduler's "0/5 nodes are available: 2 Insufficient cpu, 3 node(s) had untolerated taint".
#pragma once

#include <string>

namespace belay::kubernetes {

/// It counts each node's first objection. Cordons, taints and labels are the early ones.
class scheduler_message {
public:
    /// Drops the part about preemption, which does not explain the refusal.
    explicit scheduler_message(const std::string& text)
        : text_(text.substr(0, text.find("preemption:"))) {}

    /// The subcause for the resource that the most nodes lack, or nothing.
    std::string_view scarcest_resource() const;

    /// The subcause for a placement rule that is filtered after the early ones, or nothing.
    std::string_view later_filter() const;

    bool has_only_early_objections() const;
    bool mentions_labels() const;

    /// Kubernetes' own taints mark a node's faults.
    bool names_built_in_taint() const;

    /// Also true for an unnamed taint, since newer schedulers leave out the name.
    bool may_mean_node_fault() const;

private:
    std::string text_;
};

} // namespace belay::kubernetes
