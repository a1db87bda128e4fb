// The fallback chain, from the manifest and the command line.
#pragma once

#include "manifest/fragment.hpp"
#include "manifest/load.hpp"

namespace belay::manifest {

/// Fills in the manifest's models, and adds their keys to its secrets.
void read_models(const fragment& merged, const selection& chosen, manifest& loaded,
                 problem_list& problems);

} // namespace belay::manifest
