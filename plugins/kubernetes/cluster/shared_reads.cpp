#include "cluster/shared_reads.hpp"

namespace belay::kubernetes {

shared_value shared_reads::get(const std::string& key, duration max_age,
                               const std::stop_token& stop,
                               const std::function<shared_value()>& compute) {
    std::unique_lock lock(mutex_);
    while (true) {
        const auto now = std::chrono::steady_clock::now();
        std::erase_if(slots_, [&](const auto& keyed) {
            return keyed.second->is_done && keyed.second->expiry <= now;
        });
        const auto found = slots_.find(key);
        if (found == slots_.end() || (found->second->is_done && max_age == duration::zero()))
            break;
        const std::shared_ptr<slot> other = found->second;
        if (!done_.wait(lock, stop, [&] { return other->is_done; }))
            return read_error{"The call was cancelled."};
        if (other->value)
            return *other->value;
    }
    const std::shared_ptr<slot> own = slots_[key] = std::make_shared<slot>();
    lock.unlock();
    try {
        shared_value value = compute();
        finish(*own, stop.stop_requested() ? std::nullopt : std::optional(value), max_age);
        return value;
    } catch (...) {
        finish(*own, std::nullopt, max_age);
        throw;
    }
}

void shared_reads::finish(slot& computed, std::optional<shared_value> value, duration max_age) {
    const std::lock_guard lock(mutex_);
    if (value && *value)
        computed.expiry = std::chrono::steady_clock::now() + max_age;
    computed.value = std::move(value);
    computed.is_done = true;
    done_.notify_all();
}

reading<page> sharing_cluster::list(const list_query& query) {
    // Keeping a page costs a copy, which pays only if later calls can use it.
    if (max_age_ == shared_reads::duration::zero() || !query.involved_name.empty())
        return scoped_cluster::list(query);
    const std::string key =
        fmt::format("list\n{}\n{}\n{}\n{}\n{}\n{}", query.type.api_version, query.type.plural,
                    query.ns, query.limit, query.continue_token, query.labels);
    return read_shared<page>(*this, key, [&] { return scoped_cluster::list(query); });
}

} // namespace belay::kubernetes
