// Whether a process is alive.
#pragma once

#include "support/fs/file.hpp"

namespace belay::test {

/// False for a zombie too.
inline bool is_running(int pid) {
    const auto status = support::read_file(fmt::format("/proc/{}/stat", pid), 4096);
    return status && status->find(") Z ") == std::string::npos;
}

} // namespace belay::test
