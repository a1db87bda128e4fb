// The threads on which plugin code may block.
#pragma once

#include <functional>

namespace belay::plugin {

/// Runs `work` at once, on an idle thread or a new one, so that stuck work delays no other.
/// Nobody joins these threads: `work` must own all that it uses. Throws if no thread can start.
void run_on_pool(std::function<void()> work);

/// Whether any work has not returned. If so, the process must exit without running destructors.
bool pool_is_busy();

} // namespace belay::plugin
