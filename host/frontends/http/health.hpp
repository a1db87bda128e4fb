// Whether the server can do its work.
#pragma once

#include "frontends/http/exchange.hpp"
#include "frontends/http/session_table.hpp"

namespace belay::frontends {

/// The answer to /healthz.
response check_liveness(const session_table& sessions);

/// The answer to /readyz. Anyone may ask, so it names what is down, and not why.
task<response> check_readiness(session_table& sessions, runtime::reloader& deployments);

} // namespace belay::frontends
