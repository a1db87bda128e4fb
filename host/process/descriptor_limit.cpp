#include "process/descriptor_limit.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <optional>

namespace belay::process {
namespace {

std::optional<rlimit> before_raise;

} // namespace

std::size_t raise_descriptor_limit(std::size_t wanted) {
    rlimit now{};
    ::getrlimit(RLIMIT_NOFILE, &now);
    const rlimit raised{std::clamp<rlim_t>(wanted, now.rlim_cur, now.rlim_max), now.rlim_max};
    if (::setrlimit(RLIMIT_NOFILE, &raised) != 0)
        return now.rlim_cur;
    before_raise = before_raise.value_or(now);
    return raised.rlim_cur;
}

// Uses prlimit after the spawn: posix_spawn cannot set limits, and lowering our own around it would
// make other threads' calls fail.
void restore_descriptor_limit(pid_t child) {
    if (before_raise)
        ::prlimit(child, RLIMIT_NOFILE, &*before_raise, nullptr);
}

} // namespace belay::process
