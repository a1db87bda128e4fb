// The logs that the cache reads, within a budget.
#include "engine/object_cache.hpp"

namespace belay::kubernetes {
namespace {

constexpr std::size_t log_lines = 1000;
constexpr std::size_t log_bytes = std::size_t{256} << 10;
constexpr std::size_t logs_per_workload = 6;
constexpr std::size_t max_routine_log_requests = 150;
constexpr std::size_t max_log_requests = 300;
constexpr std::chrono::seconds max_log_time(20);

/// In a quiet log, the last lines may be weeks old.
constexpr std::chrono::hours routine_log_age(1);

} // namespace

reading<log_digest> object_cache::read_log(const json::value& pod, std::string_view container,
                                           log_use use) {
    const bool routine = use == log_use::routine;
    std::size_t& of_workload = logs_read_[&top_owner(pod)];
    if (of_workload >= logs_per_workload)
        return read_error{"Enough logs of this workload were read. Ask about this pod alone."};
    if (log_requests_ >= (routine ? max_routine_log_requests : max_log_requests) ||
        log_time_ > max_log_time) {
        unread_.emplace("some logs");
        return read_error{"Enough logs were read for one call. Ask about this pod alone."};
    }
    ++log_requests_;
    const auto start = std::chrono::steady_clock::now();
    // Only single lines of a routine log are quoted, and `observation` scrubs those.
    const auto text = source_.log({.ns = std::string(namespace_of(pod)),
                                   .pod = std::string(name_of(pod)),
                                   .container = std::string(container),
                                   .previous = use == log_use::previous,
                                   .lines = log_lines,
                                   .since = routine ? routine_log_age : 0h,
                                   .max_bytes = log_bytes,
                                   .scrub = !routine});
    log_time_ += std::chrono::steady_clock::now() - start;
    if (!text) {
        if (was_refused_or_failed(text.error()))
            unread_.emplace("some logs");
        else
            not_held_.emplace("logs");
        return text.error();
    }
    ++of_workload;
    return options_.signatures().digest(*text);
}

const reading<log_digest>& object_cache::log(const json::value& pod, std::string_view container,
                                             log_use use) {
    const std::string key = fmt::format("{}/{}/{}/{}", namespace_of(pod), name_of(pod), container,
                                        static_cast<int>(use));
    auto found = logs_.find(key);
    if (found == logs_.end())
        found = logs_.emplace(key, read_log(pod, container, use)).first;
    return found->second;
}

} // namespace belay::kubernetes
