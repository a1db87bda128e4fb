#include "journal/disk_sync.hpp"

#include "async/blocking.hpp"
#include "support/fs/file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <deque>

namespace belay::journal {
namespace {

namespace fs = std::filesystem;

/// Lets so many through at once. A file system makes one commit of syncs that overlap.
class turnstile {
public:
    task<void> enter() {
        if (free_ > 0) {
            --free_;
            co_return;
        }
        async::flag my_turn;
        waiting_.push_back(&my_turn);
        co_await my_turn.wait();
    }

    void leave() {
        if (waiting_.empty()) {
            ++free_;
            return;
        }
        waiting_.front()->raise();
        waiting_.pop_front();
    }

private:
    std::size_t free_ = 16;
    std::deque<async::flag*> waiting_;
};

result<void> sync_now(int file, fs::path path, std::size_t folders) {
    if (::fdatasync(file) != 0)
        return failure{support::last_error()};
    for (; folders > 0; --folders) {
        path = path.parent_path();
        const support::descriptor folder(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
        // EINVAL: this file system does not sync folders.
        if (!folder || (::fsync(folder.get()) != 0 && errno != EINVAL))
            return fail("{}: {}", path.native(), support::last_error());
    }
    return {};
}

} // namespace

task<result<void>> sync_to_disk(int file, fs::path path, std::size_t folders) {
    static thread_local turnstile disk;
    const auto outcome = std::make_shared<result<void>>();
    const std::function<void()> work = [outcome, file, path = std::move(path), folders] {
        *outcome = sync_now(file, path, folders);
    };
    co_await disk.enter();
    co_await async::run_blocking(work);
    disk.leave();
    co_return *outcome;
}

} // namespace belay::journal
