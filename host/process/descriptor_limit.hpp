// How many descriptors this process may have open. Loop thread only.
#pragma once

#include <sys/types.h>

#include <cstddef>

namespace belay::process {

/// Raises the soft limit to `wanted`, or as near as the hard limit allows, and gives the new one.
std::size_t raise_descriptor_limit(std::size_t wanted);

/// Gives a new child the limit from before the raise: programs that use select() count on it.
void restore_descriptor_limit(pid_t child);

} // namespace belay::process
