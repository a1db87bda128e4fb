// The store that any number of servers can share.
#pragma once

#include "store/backend.hpp"

namespace belay::store::postgres {

/// Fails if the database cannot be reached now. A later outage is waited out.
task<result<std::unique_ptr<backend>>> connect_backend(address where, warning_sink warn);

} // namespace belay::store::postgres
