// A last word for when a plugin takes the host's process down.
#pragma once

#include <string>

namespace belay::plugin {

/// From now on a fatal signal first prints a line on standard error. A signal that has a handler
/// already, such as a sanitizer's or a language runtime's, keeps it.
void note_crashes();

/// While it lives, a crash on this thread is put down to that plugin. It borrows the name.
class crash_suspect {
public:
    explicit crash_suspect(const std::string& name);
    crash_suspect(const crash_suspect&) = delete;
    ~crash_suspect();
};

} // namespace belay::plugin
