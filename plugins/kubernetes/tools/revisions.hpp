// compare_revisions.
#pragma once

#include "cluster/cluster.hpp"

namespace belay::kubernetes {

/// The revisions of a Deployment, StatefulSet or DaemonSet, and how the pod template of the latest
/// differs from that of the one before, or of the revision `from`.
reading<std::string> compare_revisions(cluster& source, const json::value& input);

} // namespace belay::kubernetes
