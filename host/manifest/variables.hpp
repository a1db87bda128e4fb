// Environment variables in a manifest.
#pragma once

#include "manifest/fragment.hpp"

namespace belay::manifest {

bool is_variable_name(std::string_view name);

/// Replaces `${env:NAME}` and `${secret:NAME}` in every string, and adds to `secrets`.
void expand_variables(fragment& source, std::map<std::string, std::string>& secrets,
                      problem_list& problems);

} // namespace belay::manifest
