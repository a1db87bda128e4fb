#include "plugin/instance.hpp"

#include "plugin/answer.hpp"
#include "plugin/guest.hpp"
#include "support/json_text.hpp"
#include "support/text.hpp"

namespace belay::plugin {
namespace {

constexpr std::chrono::seconds default_creation_timeout{30};
constexpr std::chrono::milliseconds grace_period{150};
constexpr std::chrono::seconds destruction_timeout{2};

std::string_view shape_of(const entry& called) {
    if (called.kind == BELAY_CALL_HOOK)
        return called.name;
    return called.kind == BELAY_CALL_CREATE ? "listing" : "tool";
}

call_result read_completion(const entry& called, completion given) {
    if (given.status != BELAY_ANSWERED)
        return call_failure{given.bytes.empty() ? "it gave no reason"
                                                : support::valid_utf8(std::move(given.bytes))};
    auto answer = read_answer(shape_of(called), std::move(given.bytes));
    if (!answer)
        return call_failure{answer.error().message};
    return std::move(*answer);
}

std::string why_unfinished(const entry& called, const std::stop_token& stop) {
    if (stop.stop_requested())
        return "it was cancelled";
    return fmt::format("it timed out after {:g} s",
                       std::chrono::duration<double>(called.timeout).count());
}

task<std::optional<completion>> await_completion(host_port::open_call& open, const request& texts,
                                                 std::stop_token stop, clock::time_point deadline) {
    while (true) {
        open.news().lower();
        if (const auto progress = open.take_progress(); progress && texts.on_progress)
            texts.on_progress(*progress);
        if (auto given = open.take_completion())
            co_return given;
        const io::wait_end end = co_await open.news().wait(stop, deadline);
        if (end != io::wait_end::raised || stop.stop_requested() || clock::now() >= deadline)
            co_return open.take_completion();
    }
}

} // namespace

instance::instance(std::string name, library code, const executor& loop, io::http_client& http,
                   const io::boundaries& limits,
                   std::function<void(log_level, std::string_view)> log)
    : name_(std::move(name)), code_(std::move(code)),
      port_(std::make_shared<host_port>(loop, http, limits, std::move(log))),
      guest_(std::make_shared<guest>(*code_.functions, port_)) {}

task<result<listing>> instance::create(const json::object& settings,
                                       std::optional<clock::duration> timeout,
                                       std::stop_token stop) {
    // A short `timeout_s` is meant for calls. Starting a server may well take longer.
    const entry creation{BELAY_CALL_CREATE, name_, false,
                         std::max<clock::duration>(timeout.value_or(default_creation_timeout),
                                                   default_creation_timeout)};
    const auto deadline = clock::now() + creation.timeout;
    const std::string payload = support::to_json_text(settings);
    const request texts{"{}", payload};
    const call_result answer = co_await call(creation, texts, stop);
    if (!answer)
        co_return failure{answer.error().message};
    const io::wait_end returned = co_await guest_->created().wait(stop, deadline);
    if (returned != io::wait_end::raised)
        co_return failure{why_unfinished(creation, stop)};
    co_return read_listing(*answer, timeout);
}

task<call_result> instance::call(const entry& called, const request& texts, std::stop_token stop) {
    if (stop.stop_requested())
        co_return call_failure{why_unfinished(called, stop)};

    host_port::open_call open(*port_);
    const guest::call raw{open.id(), called.kind, called.name, texts.session, texts.payload};
    if (called.non_blocking)
        guest_->start_inline(raw);
    else
        guest_->start_on_pool(raw);

    auto given = co_await await_completion(open, texts, stop, clock::now() + called.timeout);
    if (given)
        co_return read_completion(called, std::move(*given));

    call_failure unfinished{why_unfinished(called, stop), !guest_->withdraw(open.id())};
    if (unfinished.cut_off) {
        port_->streams().end_call(open.id());
        guest_->cancel(open.id());
        // Only so that the next call does not overlap this one. What it answers now is too late.
        co_await await_completion(open, texts, std::stop_token(), clock::now() + grace_period);
    }
    co_return unfinished;
}

task<void> instance::shut_down(std::stop_token stop) {
    io::flag destroyed;
    guest_->destroy([&destroyed] { destroyed.raise(); });
    co_await destroyed.wait(stop, clock::now() + destruction_timeout);
    co_await destroyed.wait(std::stop_token(), clock::now() + grace_period);
    co_await port_->close();

    // A thread of the plugin's own may still call the host, whatever the ABI forbids.
    static auto& closed_ports = *new std::vector<std::shared_ptr<host_port>>;
    closed_ports.push_back(port_);
}

} // namespace belay::plugin
