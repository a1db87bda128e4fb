// Lets concurrent calls, as in a burst of alerts, share their reads of the cluster.
#pragma once

#include "cluster/scoped_cluster.hpp"

#include <condition_variable>
#include <map>

namespace belay::kubernetes {

/// One for each instance of the plugin. Any thread.
class shared_reads {
public:
    using duration = std::chrono::steady_clock::duration;

    /// Waits for the value if another call is computing it, and else computes it. With a `max_age`,
    /// the value is also kept that long for other calls that give one. A failure is not kept.
    shared_value get(const std::string& key, duration max_age, const std::stop_token& stop,
                     const std::function<shared_value()>& compute);

private:
    struct slot {
        bool is_done = false;
        std::optional<shared_value> value; ///< None if its call was cancelled, or threw.
        std::chrono::steady_clock::time_point expiry;
    };

    void finish(slot& computed, std::optional<shared_value> value, duration max_age);

    std::mutex mutex_;
    std::condition_variable_any done_;
    std::map<std::string, std::shared_ptr<slot>> slots_;
};

/// One call's view of a cluster, through the shared reads.
class sharing_cluster final : public scoped_cluster {
public:
    sharing_cluster(std::shared_ptr<cluster> inner, namespace_scope scope, std::stop_token stop,
                    shared_reads& reads, shared_reads::duration max_age)
        : scoped_cluster(std::move(inner), std::move(scope), stop), reads_(reads),
          max_age_(max_age), stop_(std::move(stop)) {}

    reading<page> list(const list_query& query) override;

    shared_value share(const std::string& key,
                       const std::function<shared_value()>& compute) override {
        return reads_.get(key, max_age_, stop_, compute);
    }

private:
    shared_reads& reads_;
    shared_reads::duration max_age_;
    std::stop_token stop_;
};

} // namespace belay::kubernetes
