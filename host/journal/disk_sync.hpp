// Waiting for the disk, off the loop.
#pragma once

#include "async/task.hpp"
#include "support/result.hpp"

#include <filesystem>

namespace belay::journal {

/// Syncs the open file at `path`, and then so many of the folders above it. A few syncs run at
/// once, however many sessions ask, and the rest wait in turn. Fails with the cause alone.
task<result<void>> sync_to_disk(int file, std::filesystem::path path, std::size_t folders);

} // namespace belay::journal
