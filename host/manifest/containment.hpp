// The keys that restrict a plugin's code: `sha256`, `isolation`, `memory_mb`, `env` and `sandbox`.
#pragma once

#include "manifest/fragment.hpp"

namespace belay::manifest {

void read_containment(const fragment& settings, plugin_entry& entry);

/// Reports the keys that require `"isolation": "process"`.
void check_containment(const fragment& settings, problem_list& problems);

/// Whether the error at this pointer could be one of these keys, misspelt or malformed.
bool may_affect_containment(std::string_view pointer);

} // namespace belay::manifest
