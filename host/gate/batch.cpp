#include "gate/batch.hpp"

#include "async/semaphore.hpp"
#include "async/time_slice.hpp"

#include <algorithm>

namespace belay::gate {
namespace {

using namespace std::chrono_literals;

/// How long a call waits to learn whether an earlier one updates a plugin's state. It waits longer
/// if that plugin also has a PreToolUse hook, which may enforce a limit from that state.
constexpr clock::duration first_call_wait = 100ms;
constexpr clock::duration guarded_first_call_wait = 1s;

/// Results that arrive together are all handled before the loop turns to other sessions.
constexpr std::size_t max_calls_at_once = 32;

bool has_pre_tool_hook(const registry& offered, const plugin::instance* owner) {
    return std::ranges::count(offered.hooks(hook_event::pre_tool_use), owner, &hook::owner) > 0;
}

class batch {
public:
    batch(tool_gate& gate, std::span<const model::tool_call> calls, const executor& loop,
          const std::stop_token& stop)
        : gate_(gate), calls_(calls), either_(stop, failed_.get_token()), stop_(either_.token()),
          running_(loop), ends_(calls.size(), call_end{std::string(never_started)}) {}

    task<std::vector<call_end>> run() {
        co_await catching(start_all());
        co_await running_.join();
        if (exception_)
            std::rethrow_exception(exception_);
        co_return std::move(ends_);
    }

private:
    bool goes_on() const { return !refused_ && !stop_.stop_requested(); }

    /// Keeps an exception until the running calls, which refer to this batch, have stopped.
    task<void> catching(task<void> work) {
        try {
            co_await std::move(work);
        } catch (...) {
            exception_ = std::current_exception();
            failed_.request_stop();
        }
    }

    task<void> start_all() {
        for (std::size_t index = 0; index < calls_.size() && goes_on(); ++index) {
            co_await start(index);
            co_await slice_.yield_if_used_up();
        }
        co_await finish_before(calls_.size());
    }

    task<void> start(std::size_t index) {
        // A write runs alone anyway, and whoever approves it should see the earlier results first.
        const tool* called = gate_.offered().find_tool(calls_[index].name);
        if (called && called->listed.risk == risk::write)
            co_await finish_before(index);
        co_await wait_for_state(called);

        result<judged_call> judged = co_await gate_.judge(calls_[index], stop_);
        if (!judged) {
            ends_[index] = {judged.error().message, call_status::invalid};
            co_return;
        }
        if (judged->ruling.decision != decision::allow) {
            co_await carry_out(index, std::move(*judged)); // Nothing runs.
            co_return;
        }
        const bool runs_alone = judged->ruling.risk != risk::read;
        if (runs_alone)
            co_await finish_before(index);
        co_await slots_.acquire();
        if (!goes_on())
            co_return;
        started_.insert(called);
        running_.spawn(run_in_slot(index, std::move(*judged)));
        if (runs_alone)
            co_await finish_before(index + 1);
    }

    /// Lets the running calls end first if they update state that this call or its hooks may read.
    task<void> wait_for_state(const tool* next) {
        if (!next || started_.empty())
            co_return;
        const bool is_guarded = has_pre_tool_hook(gate_.offered(), next->owner);
        if (state_use_before(*next) == state_use::unknown && !has_timed_out_) {
            const auto deadline =
                clock::now() + (is_guarded ? guarded_first_call_wait : first_call_wait);
            const async::wait_end end = co_await running_.join(stop_, deadline);
            has_timed_out_ = end == async::wait_end::timed_out;
        }
        if (state_use_before(*next) == state_use::updates)
            co_await running_.join();
    }

    state_use state_use_before(const tool& next) const {
        const plugin_session& plugins = gate_.plugins();
        for (const hook& after : gate_.offered().hooks(hook_event::post_tool_use))
            if (has_pre_tool_hook(gate_.offered(), after.owner) &&
                plugins.use_of_state(*after.owner, after.listed.entry) == state_use::updates)
                return state_use::updates;
        state_use found = state_use::none;
        for (const tool* earlier : started_) {
            if (earlier->owner != next.owner)
                continue;
            const state_use use = plugins.use_of_state(*earlier->owner, earlier->listed.entry);
            if (use != state_use::none && found != state_use::updates)
                found = use;
        }
        return found;
    }

    task<void> carry_out(std::size_t index, judged_call judged) {
        ends_[index] = co_await gate_.carry_out(std::move(judged), stop_);
        refused_ = refused_ || ends_[index].refusal;
    }

    task<void> run_in_slot(std::size_t index, judged_call judged) {
        co_await catching(carry_out(index, std::move(judged)));
        slots_.release();
    }

    task<void> finish_before(std::size_t index) {
        co_await running_.join();
        started_.clear();
        for (; reported_ < index && !exception_; ++reported_) {
            gate_.report(calls_[reported_], ends_[reported_]);
            co_await slice_.yield_if_used_up();
        }
    }

    tool_gate& gate_;
    std::span<const model::tool_call> calls_;
    std::stop_source failed_;
    std::exception_ptr exception_;
    async::either_stop either_;
    std::stop_token stop_;
    async::semaphore slots_{max_calls_at_once};
    async::time_slice slice_;
    async::task_group running_;
    std::vector<call_end> ends_;
    std::size_t reported_ = 0;
    std::set<const tool*> started_; // The tools whose calls may still be running.
    bool has_timed_out_ = false;    // One slow call must not delay each of the others.
    bool refused_ = false;
};

} // namespace

task<std::vector<call_end>> run_batch(tool_gate& gate, std::span<const model::tool_call> calls,
                                      std::stop_token stop) {
    const executor loop = co_await asio::this_coro::executor;
    batch all(gate, calls, loop, stop);
    co_return co_await all.run();
}

} // namespace belay::gate
