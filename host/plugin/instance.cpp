#include "plugin/instance.hpp"

#include "plugin/answer.hpp"
#include "plugin/isolated_instance.hpp"
#include "plugin/local_instance.hpp"
#include "support/json/json_text.hpp"

namespace belay::plugin {

task<result<listing>> instance::create(const json::object& settings,
                                       std::optional<clock::duration> timeout,
                                       std::stop_token stop) {
    // A short `timeout_s` is meant for calls. Starting a server may well take longer.
    const entry_point creation{
        BELAY_CALL_CREATE, name_, false,
        std::max<clock::duration>(timeout.value_or(creation_timeout), creation_timeout)};
    const std::string payload = support::to_json_text(settings);
    const request texts{"{}", payload};
    const call_result answer = co_await call(creation, texts, stop);
    if (!answer)
        co_return failure{answer.error().message};
    co_return read_listing(*answer, timeout);
}

call_result instance::read_call_answer(const entry_point& called, std::string bytes) {
    std::string_view shape = called.kind == BELAY_CALL_CREATE ? "listing" : "tool";
    if (called.kind == BELAY_CALL_HOOK)
        shape = called.name;
    auto answer = read_answer(shape, std::move(bytes));
    if (!answer)
        return call_failure{answer.error().message};
    return std::move(*answer);
}

std::string instance::interruption_reason(const entry_point& called, const std::stop_token& stop) {
    if (stop.stop_requested())
        return "it was cancelled";
    return fmt::format("it timed out after {:g} s", seconds_in(called.timeout));
}

std::unique_ptr<instance> make_instance(const manifest::plugin_entry& entry,
                                        instance_context context) {
    if (entry.isolation)
        return std::make_unique<isolated_instance>(entry, std::move(context));
    return std::make_unique<local_instance>(entry.name, entry.library, entry.sha256, context);
}

} // namespace belay::plugin
