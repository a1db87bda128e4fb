#include "cli/terminal/background_log.hpp"

#include "support/fs/file.hpp"
#include "support/text/text.hpp"

#include <unistd.h>

#include <condition_variable>
#include <thread>
#include <utility>

namespace belay::cli {

struct background_log::backlog {
    static constexpr std::size_t max_bytes = std::size_t{4} << 20;

    std::mutex mutex;
    std::condition_variable changed;
    std::string lines;
    std::size_t dropped = 0;
    bool is_closing = false;
    bool is_done = false;

    void write_until_closed() {
        std::unique_lock lock(mutex);
        while (!is_closing || !lines.empty()) {
            changed.wait(lock, [this] { return is_closing || !lines.empty(); });
            std::string text = std::exchange(lines, {});
            if (dropped > 0)
                text += fmt::format("belay: dropped {}, since the log was not being read\n",
                                    support::count_of(std::exchange(dropped, 0), "line"));
            lock.unlock();
            static_cast<void>(support::write_all(STDERR_FILENO, text));
            lock.lock();
        }
        is_done = true;
        changed.notify_all();
    }
};

background_log::background_log() : backlog_(std::make_shared<backlog>()) {
    std::thread(&backlog::write_until_closed, backlog_).detach();
}

background_log::~background_log() {
    std::unique_lock lock(backlog_->mutex);
    backlog_->is_closing = true;
    backlog_->changed.notify_all();
    backlog_->changed.wait_for(lock, std::chrono::seconds(1), [this] { return backlog_->is_done; });
}

void background_log::write(std::string_view text) {
    const std::string line = support::printable_line(text) + '\n';
    const std::lock_guard lock(backlog_->mutex);
    if (backlog_->lines.size() > backlog::max_bytes)
        ++backlog_->dropped;
    else
        backlog_->lines += line;
    backlog_->changed.notify_all();
}

} // namespace belay::cli
