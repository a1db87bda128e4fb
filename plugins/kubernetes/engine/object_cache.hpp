// All that analyzers may read, with indexes. They do no I/O of their own.
#pragma once

#include "engine/options.hpp"

#include <any>
#include <deque>
#include <map>
#include <unordered_map>

namespace belay::kubernetes {

using namespace std::chrono_literals;

/// They stay valid for as long as their cache.
using objects = std::vector<const json::value*>;

struct object_list {
    objects items{};
    std::optional<read_error> error{};
    bool partial = false;

    /// Only then does a missing item prove anything.
    bool is_complete() const { return !error && !partial; }
};

/// Whether a read was tried and went wrong, as opposed to a snapshot that never held the thing.
bool was_refused_or_failed(const read_error& error);

/// Reads on demand and remembers, so that a scan of thousands of pods takes few requests.
/// It serves one scan or validation, on one thread.
class object_cache {
public:
    object_cache(cluster& source, const engine_options& options)
        : source_(source), options_(options) {}

    instant now() const { return source_.now(); }
    bool cancelled() const { return source_.cancelled(); }
    const log_signatures& signatures() const { return options_.signatures(); }

    /// With an empty `ns` it lists every namespace, and later lists of one need no request.
    const object_list& list(std::string_view kind, std::string_view ns);

    /// Null if the object does not exist or could not be read.
    const json::value* find(std::string_view kind, std::string_view ns, std::string_view name);
    bool is_absent(std::string_view kind, std::string_view ns, std::string_view name);

    /// Why the list of an optional kind may be incomplete. Nothing if it is complete, or if a
    /// snapshot has none of that kind, which is recorded in `not_held`.
    std::optional<observation> gap_in(std::string_view kind, std::string_view ns);

    /// Whether the namespace or the cluster may have an object of a custom kind with this ending.
    bool may_have_custom(std::string_view kind_suffix, std::string_view ns);

    /// Takes an object that was read elsewhere, and gives the cache's copy.
    const json::value& keep(const json::value& object);

    /// The workload that manages the object, or null.
    const json::value* owner_of(const json::value& object);

    /// The last of its owners that could be read, or the object itself.
    const json::value& top_owner(const json::value& object);

    /// The objects of this kind that the workload manages, directly or not.
    const objects& owned_by(const json::value& workload, std::string_view kind);

    /// Pods that have all these labels, or workloads whose pod template has.
    objects with_labels(std::string_view kind, std::string_view ns, const json::object& labels);

    /// The Services or NetworkPolicies that select a pod with these labels. A policy's
    /// `matchExpressions` are left to the caller.
    objects selecting(std::string_view kind, std::string_view ns, const json::object& labels);

    /// The object's own events, oldest first.
    reading<std::vector<event>> events_of(const json::value& object);

    /// Nothing if all of the object's events were read. Only then does a missing one prove
    /// anything.
    std::optional<observation> missing_events(const json::value& object);

    /// Reads them in one list. An empty `ns` means every namespace. Gives whether it is partial.
    reading<bool> load_events(const std::string& ns);

    enum class log_use : std::uint8_t {
        current,
        previous,
        routine, ///< The current log of a container that looks healthy. These have a smaller
                 ///< budget.
    };
    const reading<log_digest>& log(const json::value& pod, std::string_view container, log_use use);

    /// What was wanted and could not be read: kinds, and "some logs".
    const std::set<std::string>& unread() const { return unread_; }

    /// What a rule needed and the snapshot does not hold: kinds, and "logs".
    const std::set<std::string>& not_held() const { return not_held_; }

    /// Computes once for each key.
    template <class Compute>
    const auto& memoize(const std::string& key, const Compute& compute) {
        auto found = memos_.find(key);
        if (found == memos_.end())
            found = memos_.emplace(key, compute()).first;
        return std::any_cast<const std::invoke_result_t<Compute>&>(found->second);
    }

    /// Filled by `diagnose`.
    std::unordered_map<const json::value*, diagnosis> diagnoses;

    /// Whether to judge the status of a pod whose node is down, which is stale.
    bool judges_stale_status = false;

    /// Set by an analyzer that met such a status and did not judge it.
    bool skipped_stale_status = false;

private:
    /// After this many requests for single things of a kind, one list of them all is cheaper.
    static constexpr std::size_t single_requests = 8;
    static constexpr std::size_t page_items = 500;

    using label_index = std::unordered_map<std::string, objects>; // By "KEY=VALUE".

    /// The objects of one kind in one namespace.
    struct bucket {
        std::optional<object_list> listed;
        std::unordered_map<std::string, const json::value*> by_name;
        std::map<std::string, read_error, std::less<>> failed_gets;
        std::optional<label_index> by_label;
        std::optional<std::unordered_map<const json::value*, objects>> by_owner;
    };

    struct event_bucket {
        std::optional<reading<bool>> listed;
        std::unordered_map<std::string, std::vector<event>> by_name;
        std::map<std::string, reading<bool>> single_reads;
    };

    bucket& bucket_of(std::string_view kind, std::string_view ns);
    const label_index& labels_of(std::string_view kind, std::string_view ns);
    const reading<bool>& load_events_of(const json::value& object);
    reading<bool> read_events(const std::string& ns, const std::string& name);
    reading<log_digest> read_log(const json::value& pod, std::string_view container, log_use use);

    cluster& source_;
    const engine_options& options_;
    std::deque<json::value> objects_;
    std::unordered_map<std::string, bucket> buckets_;
    std::map<std::string, event_bucket> events_; // By namespace.
    std::map<std::string, reading<log_digest>> logs_;
    std::unordered_map<const json::value*, std::size_t> logs_read_; // By workload.
    std::size_t log_requests_ = 0;
    std::chrono::steady_clock::duration log_time_{};
    std::set<std::string> unread_;
    std::set<std::string> not_held_;
    std::unordered_map<std::string, std::any> memos_;
};

inline std::string_view kind_of(const json::value& object) {
    return text_at(object, "kind");
}

inline std::string_view namespace_of(const json::value& object) {
    return text_at(object, "metadata.namespace");
}

/// The labels of a pod, or of the pods that a workload makes.
const json::object& pod_labels(const json::value& object);

/// The spec of a pod, or of the pods that a workload makes.
const json::value& pod_spec(const json::value& object);

/// The latest event that the test accepts, or null.
const event* last_event(const reading<std::vector<event>>& events,
                        const std::function<bool(const event&)>& accept);
const event* last_event(const reading<std::vector<event>>& events, std::string_view reason);

} // namespace belay::kubernetes
