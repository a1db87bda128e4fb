// Writes a whole file, without syncing it.
#pragma once

#include "support/fs/file.hpp"

#include <fcntl.h>

namespace belay::support {

inline constexpr mode_t owner_only = 0600;

/// `if_present` is O_TRUNC or O_EXCL. A failure names the file.
inline result<void> write_file(const std::filesystem::path& path, std::string_view bytes,
                               int if_present, mode_t mode) {
    const support::descriptor file(
        ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | if_present, mode));
    const result<void> written =
        file ? support::write_all(file.get(), bytes) : failure{support::last_error()};
    return written ? written : fail("cannot write {}: {}", path.native(), written.error().message);
}

} // namespace belay::support
