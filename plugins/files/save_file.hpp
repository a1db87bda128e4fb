// Saves a file without losing its metadata or another writer's change. Failure messages do not name
// the file.
#pragma once

#include "support/fs/file.hpp"

#include <optional>
#include <stop_token>

namespace belay::files {

/// Excludes other sessions' writes, in any process, while the descriptor is open. The descriptor
/// is empty if the file cannot be opened, as when it does not exist.
result<support::descriptor> lock_file(const std::filesystem::path& file,
                                      const std::stop_token& stop);

/// Makes the file and its folders. Fails if the file exists.
result<void> create_file(const std::filesystem::path& file, std::string_view content);

/// Keeps the owner, mode and extended attributes. Fails unless the file still holds `expected`.
result<void> replace_file(const std::filesystem::path& file, std::string_view expected,
                          std::string_view content);

} // namespace belay::files
