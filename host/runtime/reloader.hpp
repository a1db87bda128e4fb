// A deployment that can be replaced while its sessions run. Loop thread only.
#pragma once

#include "runtime/deployment.hpp"

namespace belay::runtime {

/// Await `shut_down` before it is destroyed.
class reloader {
public:
    /// What else a deployment must satisfy to be used.
    using requirement = std::function<result<void>(deployment&)>;

    reloader(const executor& loop, manifest::selection chosen, log_reader log, requirement check);

    /// Reads the manifest, and makes it the current one. A failure changes nothing.
    task<result<void>> load(std::stop_token stop);

    /// Null before the first load. A replaced one is shut down when the last copy of this is gone.
    std::shared_ptr<deployment> current() const { return current_; }

    /// Every copy of `current()` must have been released.
    task<void> shut_down();

private:
    result<void> check_libraries(const deployment& started);
    task<void> retire(std::unique_ptr<deployment> replaced);

    executor loop_;
    manifest::selection selection_;
    log_reader log_;
    requirement check_;
    std::map<std::filesystem::path, std::string> loaded_hashes_; // Of libraries in this process.
    async::task_group retiring_;
    std::shared_ptr<deployment> current_;
};

} // namespace belay::runtime
