// Reading at a path that someone else chose, where a FIFO or a device may lie in wait.
#pragma once

#include "support/fs/file.hpp"

namespace belay::support {

/// Never waits, and opens nothing but a regular file. Fails with the cause alone.
result<descriptor> open_regular_file(const std::filesystem::path& path);

/// The bytes of such a file. Fails with the cause alone.
result<std::string> read_regular_file(const std::filesystem::path& path, std::size_t max_bytes);

/// Judges a file by its first bytes. Fails, with the cause alone, if it is binary or UTF-16.
result<void> check_is_text(std::string_view start);

/// How many bytes `check_is_text` looks at. It is git's number.
inline constexpr std::size_t text_probe_bytes = 8000;

} // namespace belay::support
