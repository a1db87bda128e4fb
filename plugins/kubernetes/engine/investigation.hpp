// Puts the rules to one object, or to a whole namespace.
#pragma once

#include "cluster/target.hpp"
#include "engine/diagnosis.hpp"

namespace belay::kubernetes {

/// Whatever cannot be read makes it inconclusive.
judgement validate(cluster& source, const target& subject, cause claimed);

/// `findings`, and what stayed `unexplained` or `unread`. One page, from `offset` on.
reading<json::object> scan(cluster& source, const std::string& ns, std::size_t offset);

} // namespace belay::kubernetes
