// The worker process: it holds one plugin, and serves the host's frames on its standard streams.
#pragma once

#include "async/task.hpp"
#include "sandbox/boundaries.hpp"

namespace belay::plugin {

struct worker_setup {
    std::string name;
    std::filesystem::path library;
    std::string sha256;
    std::int64_t memory_mb = 0;
    bool is_confined = false;
    sandbox::boundaries limits;
};

/// The first text of a `load` frame. The second, if any, is the library to load in place of its
/// file.
std::string write_setup(const worker_setup& setup);

/// Serves until the input ends.
task<void> serve_as_worker();

} // namespace belay::plugin
