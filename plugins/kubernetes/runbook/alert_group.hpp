// Which alerts can share a diagnosis.
#pragma once

#include "engine/options.hpp"
#include "runbook/question.hpp"

namespace belay::kubernetes {

/// Names the root causes that affect the alert's object, so it is equal for alerts with the same
/// ones. Empty if the object is not found, or no cause is. Fails if the cluster does not answer.
reading<std::string> alert_group(cluster& source, const question& asked,
                                 const engine_options& options);

} // namespace belay::kubernetes
