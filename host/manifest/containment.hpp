// The keys of a plugin entry that limit the trust in its code: `sha256`, `isolation` and its kin.
#pragma once

#include "manifest/fragment.hpp"

namespace belay::manifest {

void read_containment(const fragment& settings, plugin_entry& entry);

/// Reports the keys that mean nothing without a worker.
void check_containment(const fragment& settings, problem_list& problems);

/// Whether the mistake at this pointer of a file may be one of these keys, misspelt or malformed.
bool may_cost_containment(std::string_view pointer);

} // namespace belay::manifest
