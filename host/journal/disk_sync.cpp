#include "journal/disk_sync.hpp"

#include "async/blocking.hpp"
#include "async/semaphore.hpp"
#include "support/fs/file.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace belay::journal {
namespace {

namespace fs = std::filesystem;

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
    // The file system combines overlapping syncs into one commit.
    static thread_local async::semaphore disk(16);
    const auto outcome = std::make_shared<result<void>>();
    const std::function<void()> work = [outcome, file, path = std::move(path), folders] {
        *outcome = sync_now(file, path, folders);
    };
    const auto permit = co_await disk.acquire();
    co_await async::run_blocking(work);
    co_return *outcome;
}

} // namespace belay::journal
