// get_pod_logs.
#pragma once

#include "cluster/cluster.hpp"

namespace belay::kubernetes {

/// The log of a pod, or the logs of a few pods of a workload or Service, those that are not ready
/// first.
reading<std::string> get_pod_logs(cluster& source, const json::value& input);

} // namespace belay::kubernetes
