// The bound on child processes, for a host with many sessions. Loop thread only.
#pragma once

#include <cstddef>

namespace belay::plugin {

/// From now on, the calls to one plugin have at most so many children at once, and further ones
/// wait. Each plugin has its own count, so that slow commands do not hold up a guard's.
void limit_children(std::size_t at_once);

} // namespace belay::plugin
