#include "gate/batch.hpp"

#include "async/time_slice.hpp"

namespace belay::gate {
namespace {

/// At first only `window_step` calls run at once, since a burst of results would delay other
/// sessions on the loop. The window grows by that step whenever no call ends within `slow_call`.
constexpr std::size_t window_step = 32;
constexpr std::chrono::milliseconds slow_call{50};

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
        co_await running_.join();
        co_await report_before(calls_.size());
    }

    /// Returns once the next call may be judged.
    task<void> start(std::size_t index) {
        auto slot = std::make_unique<scheduler::slot>(gate_.schedule(), calls_[index].name);
        co_await slot->wait_to_judge(stop_);
        if (slot->runs_alone())
            co_await report_before(index);
        if (!goes_on())
            co_return;

        result<judged_call> judged = co_await gate_.judge(calls_[index], stop_);
        if (!judged) {
            ends_[index] = {judged.error().message, call_status::invalid};
            co_return;
        }
        if (judged->ruling.decision != decision::allow) {
            co_await carry_out(index, std::move(*judged)); // Nothing runs.
            co_return;
        }
        co_await slot->wait_to_run(judged->ruling.risk, stop_);
        if (slot->runs_alone())
            co_await report_before(index);
        co_await wait_for_window();
        if (!goes_on())
            co_return;
        const bool runs_alone = slot->runs_alone();
        ++in_window_;
        running_.spawn(run_in_slot(index, std::move(*judged), std::move(slot)));
        if (runs_alone) {
            co_await running_.join();
            co_await report_before(index + 1);
        }
    }

    task<void> wait_for_window() {
        if (in_window_ < window_)
            co_return;
        call_ended_.lower();
        co_await call_ended_.wait(stop_, clock::now() + slow_call);
        if (in_window_ >= window_)
            window_ += window_step;
    }

    task<void> carry_out(std::size_t index, judged_call judged) {
        ends_[index] = co_await gate_.carry_out(std::move(judged), stop_);
        refused_ = refused_ || ends_[index].refusal;
    }

    task<void> run_in_slot(std::size_t index, judged_call judged,
                           std::unique_ptr<scheduler::slot> slot) {
        co_await catching(carry_out(index, std::move(judged)));
        slot.reset();
        --in_window_;
        call_ended_.raise();
    }

    task<void> report_before(std::size_t index) {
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
    std::size_t window_ = window_step;
    std::size_t in_window_ = 0;
    async::flag call_ended_;
    async::time_slice slice_;
    async::task_group running_;
    std::vector<call_end> ends_;
    std::size_t reported_ = 0;
    bool refused_ = false;
};

} // namespace

task<std::vector<call_end>> run_batch(tool_gate& gate, std::span<const model::tool_call> calls,
                                      std::stop_token stop) {
    const executor loop = co_await asio::this_coro::executor;
    gate.begin_batch();
    batch all(gate, calls, loop, stop);
    co_return co_await all.run();
}

} // namespace belay::gate
