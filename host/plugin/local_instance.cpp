#include "plugin/local_instance.hpp"

#include "async/busy_wait.hpp"
#include "plugin/crash_report.hpp"
#include "plugin/dispatcher.hpp"
#include "support/text/text.hpp"

namespace belay::plugin {
namespace {

task<std::optional<call_completion>> await_completion(instance_host::open_call& open,
                                                      const request& texts, std::stop_token stop,
                                                      clock::time_point deadline) {
    for (bool is_last_check = false;;) {
        open.updated().lower();
        if (const auto progress = open.take_progress(); progress && texts.on_progress)
            texts.on_progress(*progress);
        if (auto given = open.take_completion(); given || is_last_check)
            co_return given;
        co_await async::busy_wait(open.updated(), stop, deadline);
        is_last_check = stop.stop_requested() || clock::now() >= deadline;
    }
}

} // namespace

local_instance::local_instance(std::string name, std::filesystem::path file, std::string sha256,
                               const instance_context& context, std::string image)
    : instance(std::move(name)), file_(std::move(file)), sha256_(std::move(sha256)),
      image_(std::move(image)), host_(std::make_shared<instance_host>(
                                    context.loop, context.http, context.limits, context.log)) {}

task<result<void>> local_instance::load(std::stop_token) {
    // The name is empty if the library is loaded only to ask for its name.
    const std::string label = name().empty() ? support::printable_line(file_.native()) : name();
    const crash_context loading(label);
    auto code = load_library(file_, sha256_, std::exchange(image_, {}));
    if (!code)
        co_return code.error();
    description_ = std::move(code->description);
    dispatcher_ = std::make_shared<dispatcher>(label, *code->functions, host_);
    co_return result<void>();
}

task<call_result> local_instance::call(const entry_point& called, const request& texts,
                                       std::stop_token stop) {
    if (stop.stop_requested())
        co_return call_failure{interruption_reason(called, stop)};

    instance_host::open_call open(*host_);
    const dispatcher::call raw{open.id(), called.kind, called.name, texts.session, texts.payload};
    if (called.non_blocking)
        dispatcher_->start_inline(raw);
    else
        dispatcher_->start_on_pool(raw);

    const auto deadline = clock::now() + called.timeout;
    auto given = co_await await_completion(open, texts, stop, deadline);
    if (given && given->status != BELAY_ANSWERED)
        co_return call_failure{given->bytes.empty() ? "it gave no reason"
                                                    : support::valid_utf8(std::move(given->bytes))};
    if (given && called.kind == BELAY_CALL_CREATE)
        co_await dispatcher_->created().wait(stop, deadline);
    if (given && dispatcher_->created().raised())
        co_return read_call_answer(called, std::move(given->bytes));

    call_failure unfinished{interruption_reason(called, stop), !dispatcher_->dequeue(open.id())};
    if (unfinished.cut_off) {
        host_->streams().end_call(open.id());
        dispatcher_->cancel(open.id());
        // Wait only so that the next call does not overlap this one. A late answer is discarded.
        given =
            co_await await_completion(open, texts, std::stop_token(), clock::now() + grace_period);
        unfinished.abandoned = !given;
    }
    co_return unfinished;
}

task<void> local_instance::shut_down(std::stop_token stop) {
    async::flag destroyed;
    if (dispatcher_) {
        dispatcher_->destroy([&destroyed] { destroyed.raise(); });
        co_await destroyed.wait(stop, clock::now() + destruction_timeout);
        co_await destroyed.wait(std::stop_token(), clock::now() + grace_period);
    }
    co_await host_->close();

    // Never freed: a faulty plugin's thread may still call the host.
    static auto& closed_hosts = *new std::vector<std::shared_ptr<instance_host>>;
    closed_hosts.push_back(host_);
}

} // namespace belay::plugin
