#include "plugin/local_instance.hpp"

#include "plugin/crash_note.hpp"
#include "plugin/guest.hpp"
#include "support/text/text.hpp"

namespace belay::plugin {
namespace {

task<std::optional<completion>> await_completion(host_port::open_call& open, const request& texts,
                                                 std::stop_token stop, clock::time_point deadline) {
    for (bool is_last_look = false;;) {
        open.news().lower();
        if (const auto progress = open.take_progress(); progress && texts.on_progress)
            texts.on_progress(*progress);
        if (auto given = open.take_completion(); given || is_last_look)
            co_return given;
        co_await open.news().wait(stop, deadline);
        is_last_look = stop.stop_requested() || clock::now() >= deadline;
    }
}

} // namespace

local_instance::local_instance(std::string name, std::filesystem::path file, std::string sha256,
                               const surroundings& around, std::string image)
    : instance(std::move(name)), file_(std::move(file)), sha256_(std::move(sha256)),
      image_(std::move(image)),
      port_(std::make_shared<host_port>(around.loop, around.http, around.limits, around.log)) {}

task<result<void>> local_instance::load(std::stop_token) {
    // It has no name yet if it is loaded to be asked for one.
    const std::string label = name().empty() ? support::printable_line(file_.native()) : name();
    const crash_suspect loading(label);
    auto code = load_library(file_, sha256_, std::exchange(image_, {}));
    if (!code)
        co_return code.error();
    description_ = std::move(code->description);
    guest_ = std::make_shared<guest>(label, *code->functions, port_);
    co_return result<void>();
}

task<call_result> local_instance::call(const entry& called, const request& texts,
                                       std::stop_token stop) {
    if (stop.stop_requested())
        co_return call_failure{why_unfinished(called, stop)};

    host_port::open_call open(*port_);
    const guest::call raw{open.id(), called.kind, called.name, texts.session, texts.payload};
    if (called.non_blocking)
        guest_->start_inline(raw);
    else
        guest_->start_on_pool(raw);

    const auto deadline = clock::now() + called.timeout;
    auto given = co_await await_completion(open, texts, stop, deadline);
    if (given && given->status != BELAY_ANSWERED)
        co_return call_failure{given->bytes.empty() ? "it gave no reason"
                                                    : support::valid_utf8(std::move(given->bytes))};
    if (given && called.kind == BELAY_CALL_CREATE)
        co_await guest_->created().wait(stop, deadline);
    if (given && guest_->created().raised())
        co_return read_call_answer(called, std::move(given->bytes));

    call_failure unfinished{why_unfinished(called, stop), !guest_->withdraw(open.id())};
    if (unfinished.cut_off) {
        port_->streams().end_call(open.id());
        guest_->cancel(open.id());
        // Only so that the next call does not overlap this one. What it answers now is too late.
        given =
            co_await await_completion(open, texts, std::stop_token(), clock::now() + grace_period);
        unfinished.abandoned = !given;
    }
    co_return unfinished;
}

task<void> local_instance::shut_down(std::stop_token stop) {
    async::flag destroyed;
    if (guest_) {
        guest_->destroy([&destroyed] { destroyed.raise(); });
        co_await destroyed.wait(stop, clock::now() + destruction_timeout);
        co_await destroyed.wait(std::stop_token(), clock::now() + grace_period);
    }
    co_await port_->close();

    // A thread of the plugin's own may still call the host, whatever the ABI forbids.
    static auto& closed_ports = *new std::vector<std::shared_ptr<host_port>>;
    closed_ports.push_back(port_);
}

} // namespace belay::plugin
