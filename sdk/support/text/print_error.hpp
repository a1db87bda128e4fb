// Error messages for the person who started the program.
#pragma once

#include "support/fs/file.hpp"
#include "support/text/text.hpp"

#include <unistd.h>

namespace belay::support {

/// Writes to standard error, a line at a time, with terminal controls escaped.
inline void print_error(std::string_view message) {
    for (const std::string_view line : split_lines(message))
        static_cast<void>(write_all(STDERR_FILENO, fmt::format("belay: {}\n", printable(line))));
}

} // namespace belay::support
