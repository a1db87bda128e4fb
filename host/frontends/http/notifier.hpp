// Delivers each result at least once to the observers that want only results, such as `notify`.
// A notification is in the store's outbox from before its result is stored until it is delivered,
// so any server can take it over. Loop thread only.
#pragma once

#include "frontends/http/metrics.hpp"
#include "runtime/reloader.hpp"
#include "store/backend.hpp"

namespace belay::frontends {

/// The wait after a failed attempt that took this long. One that failed slowly may have arrived all
/// the same, so it is repeated only when the notification's age has doubled.
std::chrono::milliseconds delivery_retry_delay(std::chrono::milliseconds age, clock::duration took);

/// Await `drain` before it is destroyed.
class notifier {
public:
    notifier(runtime::reloader& deployments, store::backend& stored, metrics& counted);

    /// Stores a notification for each observer, of the result that will follow `last_seq`. False if
    /// the store failed.
    task<bool> add(std::shared_ptr<runtime::deployment> deployed,
                   std::vector<std::string> observers, std::string session_id,
                   std::int64_t last_seq);

    /// Starts to deliver what was added for this session.
    void send(const std::string& session_id);

    /// Tries those that are due once more, until the deadline or the stop. The rest stay stored.
    task<void> drain(clock::time_point deadline, std::stop_token stop);

private:
    struct notification;
    enum class attempt_end { settled, failed, lost };

    /// One for each observer, so that one that fails delays no other.
    struct observer_queue {
        std::set<std::pair<clock::time_point, std::string>>
            waiting; ///< Each id, by when it is due.
        std::size_t running = 0;
    };

    task<void> poll_outbox();
    void schedule(const std::string& id, clock::time_point due);
    void start_due();
    task<void> process(observer_queue& queue, std::string id);
    task<void> retry_removal(std::string id);
    task<attempt_end> attempt(const notification& owed,
                              std::shared_ptr<runtime::deployment> deployed);
    void warn_once(const std::string& message);

    runtime::reloader& deployments_;
    store::backend& store_;
    metrics& metrics_;
    std::multimap<std::string, std::string> unsent_by_session_;
    std::map<std::string, observer_queue> queues_;

    // The ids that are unsent, waiting or running here, each with the last deployment that had its
    // observer, since a reload may rename that.
    std::map<std::string, std::shared_ptr<runtime::deployment>> known_;
    std::string last_warning_;
    std::stop_source draining_;
    std::stop_source stopping_;
    async::task_group working_;
};

} // namespace belay::frontends
