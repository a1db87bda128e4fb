// Starting a process, and finding what it left behind.
#pragma once

#include "support/fs/file.hpp"

#include <sys/types.h>

#include <functional>
#include <map>
#include <vector>

namespace belay::process {

struct spawn_request {
    std::filesystem::path program;
    std::vector<std::string> arguments;     ///< With the program's name first.
    std::map<std::string, std::string> env; ///< Added to this process's environment.
    std::filesystem::path directory;
    std::vector<int> descriptors; ///< They become the child's 0, 1, 2 and so on. It gets no others.
    bool clean_env = false;       ///< `env` is the whole environment.
};

/// The child leads a new session with no terminal, and has default signal handling.
/// A failure is the cause alone.
result<pid_t> spawn(const spawn_request& request);

/// The first program of this name in the list's absolute folders that `accept` takes, or nothing.
/// A relative folder would run code from wherever the child happens to start.
std::filesystem::path
find_program(std::string_view name, std::string_view search_path,
             const std::function<bool(const std::filesystem::path&)>& accept = {});

/// A descriptor that becomes readable when the process has ended.
support::descriptor open_pidfd(pid_t process);

/// Kills the processes that left the leader's group, and are still in its session or have the
/// variable `mark` in their environment. It reads all of /proc, so keep it off the loop.
void kill_descendants(pid_t leader, const std::string& mark);

} // namespace belay::process
