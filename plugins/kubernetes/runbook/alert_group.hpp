// Which alerts can share a diagnosis.
#pragma once

#include "engine/options.hpp"
#include "runbook/question.hpp"

namespace belay::kubernetes {

/// A runbook is about the worst root cause of an object, and names the namespace's others. A group
/// is that cause and then the object's other ones, a line each.
struct alert_groups {
    std::string own{}; ///< Empty if the object is not found, or no cause is.

    /// The groups that this alert's runbook serves too. If A is its worst cause and the runbook
    /// also names B, it covers the group of an alert whose causes are A and then B.
    std::vector<std::string> covered{};
};

/// Fails if the cluster does not answer.
reading<alert_groups> group_alert(cluster& source, const question& asked,
                                  const engine_options& options);

} // namespace belay::kubernetes
