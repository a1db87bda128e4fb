// Path resolution for guards.
#pragma once

#include "support/result.hpp"

#include <filesystem>

namespace belay::support {

/// The user's home folder; empty if HOME is not set.
std::filesystem::path home_folder();

/// `path` from `base`, or from the home folder if it begins with `~/`. It keeps `..`, which only
/// the file system can resolve, and drops `.` and a trailing slash.
std::filesystem::path absolute_path(std::string_view path, const std::filesystem::path& base);

/// Where an absolute path leads. Unlike weakly_canonical it follows a link whose target is missing,
/// and links that come after a missing part.
result<std::filesystem::path> resolve_path(const std::filesystem::path& path);

/// Whether `path` is `folder` or lies below it. Both must be absolute and normal.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

} // namespace belay::support
