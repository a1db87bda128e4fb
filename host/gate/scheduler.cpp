#include "gate/scheduler.hpp"

#include <algorithm>

namespace belay::gate {
namespace {

using namespace std::chrono_literals;

/// How long a call waits to learn whether an earlier one updates a plugin's state. It waits longer
/// if that plugin also has a PreToolUse hook, which may enforce a limit from that state.
constexpr clock::duration first_call_wait = 100ms;
constexpr clock::duration guarded_first_call_wait = 1s;

bool has_pre_tool_hook(const registry& offered, const plugin::instance* owner) {
    return std::ranges::count(offered.hooks(hook_event::pre_tool_use), owner, &hook::owner) > 0;
}

} // namespace

scheduler::slot::slot(scheduler& owner, std::string_view tool)
    : owner_(owner), place_(owner.queue_.emplace(owner.queue_.end())) {
    place_->called = owner.offered_.find_tool(tool);
}

scheduler::slot::~slot() {
    owner_.queue_.erase(place_);
    owner_.has_timed_out_ = owner_.has_timed_out_ && !owner_.queue_.empty();
    owner_.wake_next();
}

task<void> scheduler::slot::wait_to_judge(std::stop_token stop) {
    while (place_ != owner_.queue_.begin() && !std::prev(place_)->is_reading) {
        place_->may_advance.lower();
        const async::wait_end end = co_await place_->may_advance.wait(stop);
        if (end == async::wait_end::stopped)
            co_return;
    }
    // A write runs alone anyway, and whoever approves it should see the earlier results first.
    if (place_->called && place_->called->listed.risk == risk::write)
        co_await wait_to_run(risk::write, stop);
    else if (place_->called && place_ != owner_.queue_.begin())
        co_await wait_for_state(stop);
}

task<void> scheduler::slot::wait_to_run(risk rated, std::stop_token stop) {
    if (rated == risk::read) {
        place_->is_reading = true;
        owner_.wake_next();
    } else {
        const async::wait_end end = co_await wait_until_first(stop);
        runs_alone_ = end == async::wait_end::raised;
    }
}

task<void> scheduler::slot::wait_for_state(std::stop_token stop) {
    const tool& next = *place_->called;
    if (owner_.state_use_of_reads(next) == state_use::unknown && !owner_.has_timed_out_) {
        const bool is_guarded = has_pre_tool_hook(owner_.offered_, next.owner);
        const auto deadline =
            clock::now() + (is_guarded ? guarded_first_call_wait : first_call_wait);
        const async::wait_end end = co_await wait_until_first(stop, deadline);
        owner_.has_timed_out_ = end == async::wait_end::timed_out;
    }
    if (owner_.state_use_of_reads(next) == state_use::updates)
        co_await wait_until_first(stop);
}

task<async::wait_end> scheduler::slot::wait_until_first(std::stop_token stop,
                                                        clock::time_point deadline) {
    async::wait_end end = async::wait_end::raised;
    while (place_ != owner_.queue_.begin() && end == async::wait_end::raised) {
        place_->may_advance.lower();
        end = co_await place_->may_advance.wait(stop, deadline);
    }
    co_return end;
}

void scheduler::wake_next() {
    const auto next = std::ranges::find(queue_, false, &queued_call::is_reading);
    if (next != queue_.end())
        next->may_advance.raise();
}

state_use scheduler::state_use_of_reads(const tool& next) const {
    for (const hook& after : offered_.hooks(hook_event::post_tool_use))
        if (has_pre_tool_hook(offered_, after.owner) &&
            plugins_.use_of_state(*after.owner, after.listed.entry) == state_use::updates)
            return state_use::updates;
    state_use found = state_use::none;
    for (const queued_call& earlier : queue_) {
        if (!earlier.is_reading || earlier.called->owner != next.owner)
            continue;
        const state_use use = plugins_.use_of_state(*next.owner, earlier.called->listed.entry);
        if (use != state_use::none && found != state_use::updates)
            found = use;
    }
    return found;
}

} // namespace belay::gate
