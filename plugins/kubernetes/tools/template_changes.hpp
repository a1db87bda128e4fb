// What differs between two pod templates.
#pragma once

#include "cluster/object.hpp"

namespace belay::kubernetes {

/// A line for each field, as "PATH: BEFORE -> AFTER", and after `most` of them one that counts the
/// rest. Credentials are masked.
std::vector<std::string> template_changes(const json::value& before, const json::value& after,
                                          std::size_t most);

} // namespace belay::kubernetes
