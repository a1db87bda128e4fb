// Puts the rules to one object, or to a whole namespace.
#pragma once

#include "cluster/cluster.hpp"
#include "engine/diagnosis.hpp"

namespace belay::kubernetes {

/// An object as a model or a person names it.
struct target {
    std::string kind;
    std::string space;
    std::string name;

    /// From `kind`, `namespace` and `name`. The first two have defaults.
    static target from(const json::value& fields, const cluster& source);
};

/// Whatever cannot be read makes it inconclusive.
judgement validate(cluster& source, const target& subject, cause claimed);

/// `findings`, and what stayed `unexplained` or `unread`. One page, from `offset` on.
reading<json::object> scan(cluster& source, const std::string& space, std::size_t offset);

} // namespace belay::kubernetes
