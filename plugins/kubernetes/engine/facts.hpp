// What the rules may ask about one namespace. They do no I/O of their own.
#pragma once

#include "cluster/cluster.hpp"
#include "cluster/events.hpp"

#include <map>

namespace belay::kubernetes {

/// Reads on demand and remembers, so that a scan of thousands of pods takes few requests.
/// It serves one diagnosis or scan, on one thread.
class facts {
public:
    using visitor = std::function<void(const json::value&)>;

    facts(cluster& source, std::string ns) : source_(source), ns_(std::move(ns)) {}

    instant now() const { return source_.now(); }

    /// `kind` is a built-in one.
    const reading<json::value>& get(std::string_view kind, std::string_view name);

    /// Gives whether the objects are only a sample.
    reading<bool> each(std::string_view kind, const visitor& visit);

    /// The same objects, kept. For kinds that are few.
    const reading<json::array>& all(std::string_view kind);

    /// The object's own events, oldest first.
    reading<std::vector<event>> events_of(const json::value& object);

    reading<std::string> log(const json::value& pod, std::string_view container, bool previous);

private:
    reading<bool> load_events(const std::string& about);

    cluster& source_;
    std::string ns_;
    std::map<std::string, std::map<std::string, reading<json::value>, std::less<>>, std::less<>>
        objects_;
    std::map<std::string, reading<json::array>, std::less<>> lists_;
    std::map<std::string, std::vector<event>> events_; // By the name of their object.
    std::optional<reading<bool>> all_events_;
    std::size_t event_requests_ = 0;
    std::size_t log_requests_ = 0;
    std::chrono::steady_clock::duration log_time_{};
};

/// The latest event that the test accepts, or null.
const event* last_event(const reading<std::vector<event>>& events,
                        const std::function<bool(const event&)>& accept);

} // namespace belay::kubernetes
