// Objects as a few lines of scrubbed text, for a model with a small context.
#pragma once

#include "cluster/events.hpp"

#include <vector>

namespace belay::kubernetes {

/// Its state, and each container's spec and status.
std::string describe_pod(const json::value& pod);

/// One line.
std::string describe_event(const event& happened);

/// The failing container, or else the default one.
std::string container_of_interest(const json::value& pod);

} // namespace belay::kubernetes
