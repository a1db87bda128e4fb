// Reads from an untrusted path, which may be a FIFO or a device.
#pragma once

#include "support/fs/file.hpp"

namespace belay::support {

/// Never blocks, and opens only a regular file. A failure's message does not name the file.
result<descriptor> open_regular_file(const std::filesystem::path& path);

/// The bytes of a regular file. A failure's message does not name the file.
result<std::string> read_regular_file(const std::filesystem::path& path, std::size_t max_bytes);

/// Fails if a file's first bytes show that it is binary or UTF-16.
result<void> check_is_text(std::string_view start);

/// How many bytes `check_is_text` looks at. It is git's number.
inline constexpr std::size_t text_probe_bytes = 8000;

} // namespace belay::support
