// Where the running program's own parts are. A build tree is laid out like an installation.
#pragma once

#include "manifest/load.hpp"

#include <filesystem>

namespace belay::runtime {

inline std::filesystem::path own_program() {
    return std::filesystem::read_symlink("/proc/self/exe");
}

/// The folder that has bin/, lib/ and share/.
inline std::filesystem::path own_prefix() {
    return own_program().parent_path().parent_path();
}

inline manifest::bundle own_bundle() {
    return {own_prefix() / "share/belay/deployments", own_prefix() / "lib/belay/plugins"};
}

} // namespace belay::runtime
