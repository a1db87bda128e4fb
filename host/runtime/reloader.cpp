#include "runtime/reloader.hpp"

namespace belay::runtime {

reloader::reloader(const executor& loop, manifest::selection chosen, log_reader log,
                   requirement check)
    : loop_(loop), selection_(std::move(chosen)), log_(std::move(log)), check_(std::move(check)),
      retiring_(loop) {}

task<result<void>> reloader::load(std::stop_token stop) {
    const std::shared_ptr<deployment> next(new deployment(loop_, log_), [this](deployment* unused) {
        retiring_.spawn(retire(std::unique_ptr<deployment>(unused)));
    });
    result<void> usable = co_await next->start(selection_, stop);
    if (const result<void> unchanged = check_libraries(*next); usable)
        usable = unchanged;
    if (usable)
        usable = check_(*next);
    if (usable)
        current_ = next;
    co_return usable;
}

task<void> reloader::shut_down() {
    current_.reset();
    co_await retiring_.join();
}

// Rejects a changed library. Libraries are never unloaded, so the old code would run while the
// journal recorded the new hash.
result<void> reloader::check_libraries(const deployment& started) {
    result<void> unchanged;
    for (const loaded_plugin& loaded : started.plugins()) {
        if (loaded.entry->isolation || !loaded.instance ||
            loaded.instance->description().name.empty())
            continue;
        const std::filesystem::path& library = loaded.entry->library;
        if (loaded_hashes_.emplace(library, loaded.sha256).first->second != loaded.sha256)
            unchanged = fail("{} has changed since it was loaded; restart Belay, or give the new "
                             "build another file name",
                             library.native());
    }
    return unchanged;
}

task<void> reloader::retire(std::unique_ptr<deployment> replaced) {
    co_await async::yield(); // Whoever held it last may still be in its destructor.
    co_await replaced->shut_down(std::stop_token());
}

} // namespace belay::runtime
