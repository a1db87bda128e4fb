// The address of one object.
#pragma once

#include "cluster/cluster.hpp"

namespace belay::kubernetes {

/// An object as a model or a person names it.
struct target {
    std::string kind;
    std::string ns;
    std::string name;

    /// From `kind`, `namespace` and `name`. The first two have defaults.
    static target from(const json::value& fields, const cluster& source);

    auto operator<=>(const target&) const = default;
};

} // namespace belay::kubernetes
