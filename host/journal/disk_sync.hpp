// Syncs files without blocking the event loop.
#pragma once

#include "async/task.hpp"
#include "support/result.hpp"

#include <filesystem>

namespace belay::journal {

/// Syncs the open file at `path`, and then that many parent folders. Only a few syncs run at once,
/// and the rest wait. A failure's message does not name the file.
task<result<void>> sync_to_disk(int file, std::filesystem::path path, std::size_t folders);

} // namespace belay::journal
