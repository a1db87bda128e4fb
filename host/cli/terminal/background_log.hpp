// A server's log on standard error. Writing never blocks, even if the reader has stalled.
#pragma once

#include <memory>
#include <string_view>

namespace belay::cli {

/// A thread writes the lines. Past 4 MiB of backlog they are dropped, and the log says how many.
class background_log {
public:
    background_log();
    background_log(const background_log&) = delete;

    /// Waits up to a second for the backlog.
    ~background_log();

    /// One line, with controls escaped.
    void write(std::string_view text);

private:
    struct backlog;
    std::shared_ptr<backlog> backlog_; // Shared with the thread, which may be stuck.
};

} // namespace belay::cli
