// Kubernetes quantities, such as "500m" and "2Gi".
#pragma once

#include "cluster/object.hpp"

namespace belay::kubernetes {

/// Nothing if the value is not a quantity.
std::optional<double> parse_quantity(const json::value& value);

} // namespace belay::kubernetes
