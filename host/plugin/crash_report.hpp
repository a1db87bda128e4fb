// Prints which plugin was running when the host's process crashes.
#pragma once

#include <string>

namespace belay::plugin {

/// From now on a fatal signal first prints a line on standard error. A signal that has a handler
/// already, such as a sanitizer's or a language runtime's, keeps it.
void install_crash_handler();

/// While it exists, a crash on this thread is attributed to that plugin. It borrows the name.
class crash_context {
public:
    explicit crash_context(const std::string& name);
    crash_context(const crash_context&) = delete;
    ~crash_context();
};

} // namespace belay::plugin
