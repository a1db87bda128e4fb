#include "condition_pool.hpp"

#include <stdexcept>

namespace belay::policy {

condition_pool::condition_pool(std::vector<std::string> expressions, jq_conditions first)
    : expressions_(std::move(expressions)) {
    idle_.push_back(std::move(first));
}

void condition_pool::give_back(jq_conditions conditions) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(conditions));
    returned_.notify_one();
}

jq_conditions condition_pool::take() {
    constexpr std::chrono::milliseconds longest_wait{100};
    std::unique_lock lock(mutex_);
    if (!returned_.wait_for(lock, longest_wait, [this] { return !idle_.empty(); })) {
        lock.unlock();
        result<jq_conditions> another = jq_conditions::compile(expressions_);
        if (!another)
            throw std::runtime_error(another.error().message);
        return std::move(*another);
    }
    jq_conditions conditions = std::move(idle_.back());
    idle_.pop_back();
    return conditions;
}

} // namespace belay::policy
