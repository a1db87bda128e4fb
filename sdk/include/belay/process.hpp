// Child processes. The host starts them, keeps its secrets from them, and leaves no orphans.
#pragma once

#include <belay/services.hpp>

#include <map>
#include <vector>

namespace belay {

/// Confines a child. It can read the file system, except sockets and credential folders.
struct sandbox_options {
    std::vector<std::string> writable{}; ///< Protected files stay read-only inside these.
    std::vector<std::string> expose{};   ///< Hidden paths to show; "/proc" shows other processes.
    bool network = true;

    /// It reads only the workspace, the system's programs, toolchains on PATH and `expose`, and
    /// git runs no program that a repository's config names.
    bool workspace_only = false;
};

struct process_options {
    std::vector<std::string> command{};       ///< The program, found on PATH, and its arguments.
    std::string directory{};                  ///< The workspace by default.
    std::map<std::string, std::string> env{}; ///< Added to the host's environment.
    bool merge_stderr = false;                ///< Standard error joins standard output, in order.
    std::optional<sandbox_options> sandbox{};
    bool clean_env = false; ///< `env` is the whole environment.
};

stream open_process(const services& owner, const process_options& options);

struct process_limits {
    std::chrono::milliseconds timeout = std::chrono::seconds(60);
    std::size_t max_bytes = std::size_t{1} << 20; ///< Of both outputs together.
};

struct process_result {
    std::string output{};
    std::string errors{};
    std::optional<int> exit_code{}; ///< Set if the child exited by itself.
    std::optional<int> signal{};    ///< Set if a signal ended it.
    bool timed_out = false;         ///< It was killed at the timeout.
    bool truncated = false;         ///< It was killed at `max_bytes`.
    std::string failure{};          ///< Why it could not start or was cut off.
};

/// Runs a child to its end, and blocks until then.
process_result run_process(const services& owner, const process_options& options,
                           std::string_view input = {}, const process_limits& limits = {});

} // namespace belay
