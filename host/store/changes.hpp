// Hints that something in the store has changed. Loop thread only.
#pragma once

#include "async/waiting.hpp"

#include <map>

namespace belay::store {

/// A topic is a session's id, or one of these.
inline constexpr std::string_view queue_topic = ":queue";
inline constexpr std::string_view commands_topic = ":commands";

class change_signals {
public:
    void signal(std::string_view topic) {
        for (auto [at, end] = watchers_.equal_range(topic); at != end; ++at)
            at->second->raise();
    }

private:
    friend class change_watcher;
    std::multimap<std::string, async::flag*, std::less<>> watchers_;
};

/// Make it before reading, so that a change during the read is not missed.
class change_watcher {
public:
    change_watcher(change_signals& signals, std::string_view topic)
        : signals_(signals), place_(signals.watchers_.emplace(topic, &changed_)) {}
    change_watcher(const change_watcher&) = delete;
    ~change_watcher() { signals_.watchers_.erase(place_); }

    /// Returns after a second at most: a hint can be lost, and files give none to other processes.
    task<void> wait(std::stop_token stop) {
        co_await changed_.wait(stop, clock::now() + std::chrono::seconds(1));
        changed_.lower();
    }

private:
    change_signals& signals_;
    async::flag changed_;
    decltype(change_signals::watchers_)::iterator place_;
};

} // namespace belay::store
