// Reads tar, zip and compressed files in memory. Nothing is written to disk.
#pragma once

#include "support/result.hpp"

#include <filesystem>
#include <functional>
#include <stop_token>

namespace belay::kubernetes {

inline constexpr std::size_t max_snapshot_files = 200'000;
inline constexpr std::size_t max_snapshot_file_bytes = std::size_t{256} << 20;

/// Judges a file by its first bytes.
bool is_archive(std::string_view start);

/// Takes a member's path, and its bytes or the reason that it was not read.
using member_visitor = std::function<void(const std::filesystem::path&, result<std::string>)>;

/// Visits each regular file. Fails if the archive is damaged or exceeds a limit; the members
/// before that point have then been visited. The message does not name the file.
result<void> read_archive(const std::filesystem::path& file, const member_visitor& visit,
                          const std::stop_token& stop);

} // namespace belay::kubernetes
