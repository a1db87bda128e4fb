#include "gate/batch.hpp"

#include "async/waiting.hpp"

namespace belay::gate {
namespace {

class batch {
public:
    batch(tool_gate& gate, std::span<const model::tool_call> calls, const executor& loop,
          std::stop_token stop)
        : gate_(gate), calls_(calls), stop_(std::move(stop)), running_(loop),
          ends_(calls.size(), call_end{std::string(never_started)}) {}

    task<std::vector<call_end>> run() {
        for (std::size_t index = 0; index < calls_.size() && goes_on(); ++index)
            co_await start(index);
        co_await finish_before(calls_.size());
        co_return std::move(ends_);
    }

private:
    bool goes_on() const { return !refused_ && !stop_.stop_requested(); }

    task<void> start(std::size_t index) {
        // It could not run beside the reads anyway, and whoever approves it should see them first.
        const tool* called = gate_.offered().find_tool(calls_[index].name);
        if (called && called->listed.risk == risk::write)
            co_await finish_before(index);

        result<judged_call> judged = co_await gate_.judge(calls_[index], stop_);
        if (!judged) {
            ends_[index].content = judged.error().message;
            co_return;
        }
        if (judged->ruling.decision != decision::allow) {
            co_await carry_out(index, std::move(*judged)); // Nothing runs.
            co_return;
        }
        const bool runs_alone = judged->ruling.risk != risk::read;
        if (runs_alone)
            co_await finish_before(index);
        if (!goes_on())
            co_return;
        running_.spawn(carry_out(index, std::move(*judged)));
        if (runs_alone)
            co_await finish_before(index + 1);
    }

    task<void> carry_out(std::size_t index, judged_call judged) {
        ends_[index] = co_await gate_.carry_out(std::move(judged), stop_);
        refused_ = refused_ || ends_[index].refusal;
    }

    task<void> finish_before(std::size_t index) {
        co_await running_.join();
        for (; reported_ < index; ++reported_)
            gate_.report(calls_[reported_], ends_[reported_]);
    }

    tool_gate& gate_;
    std::span<const model::tool_call> calls_;
    std::stop_token stop_;
    async::task_group running_;
    std::vector<call_end> ends_;
    std::size_t reported_ = 0;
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
