// Compiled conditions for hooks that run on several threads.
#pragma once

#include "jq_conditions.hpp"

#include <condition_variable>
#include <mutex>
#include <vector>

namespace belay::policy {

/// Threads take turns with one jq program. If it stays busy another is compiled, so that a slow
/// expression in one session does not deny the calls of others.
class condition_pool {
public:
    /// `first` was compiled from `expressions`.
    condition_pool(std::vector<std::string> expressions, jq_conditions first);

    /// A program for one thread, until the lease is destroyed.
    class lease {
    public:
        explicit lease(condition_pool& pool) : pool_(pool), conditions_(pool.take()) {}
        lease(const lease&) = delete;
        ~lease() { pool_.give_back(std::move(conditions_)); }

        jq_conditions* operator->() { return &conditions_; }

    private:
        condition_pool& pool_;
        jq_conditions conditions_;
    };

private:
    jq_conditions take();
    void give_back(jq_conditions conditions);

    const std::vector<std::string> expressions_;
    std::mutex mutex_;
    std::condition_variable returned_;
    std::vector<jq_conditions> idle_;
};

} // namespace belay::policy
