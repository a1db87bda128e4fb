// Environment variables in a manifest.
#pragma once

#include "manifest/fragment.hpp"

namespace belay::manifest {

bool is_variable_name(std::string_view name);

/// The variables that the host has taken out of its environment. A reloaded manifest needs them.
std::map<std::string, std::string>& withdrawn_variables();

/// From those, or from the environment. Null if it is not set.
const char* find_variable(const std::string& name);

/// Replaces `${env:NAME}` and `${secret:NAME}` in every string, and adds to `secrets`.
void expand_variables(fragment& source, std::map<std::string, std::string>& secrets,
                      problem_list& problems);

} // namespace belay::manifest
