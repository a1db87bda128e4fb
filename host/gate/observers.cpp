#include "gate/observers.hpp"

#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <algorithm>

namespace belay::gate {
namespace {

constexpr std::size_t max_queued_bytes = std::size_t{16} << 20;
constexpr std::chrono::milliseconds wait_after_stop{150};

bool wants(const hook& observer, const journal::event& event) {
    const std::vector<std::string>& types = observer.listed.types;
    const std::string_view tool = text_field(event.fields, "tool");
    return (types.empty() || std::ranges::find(types, name_of(event.type)) != types.end()) &&
           (tool.empty() || observer.applies_to(tool));
}

} // namespace

bool is_result_observer(const hook& observer) {
    const std::vector<std::string>& types = observer.listed.types;
    return types.size() == 1 && types.front() == name_of(event_type::result);
}

observers::observers(const registry& offered, plugin_session& session, const executor& loop)
    : session_(session), delivering_(loop) {
    for (const hook& observer : offered.hooks(hook_event::on_event))
        queues_.push_back({&observer});
}

void observers::notify(const journal::event& event) {
    for (queue& waiting : queues_) {
        if (!event.stored || !wants(*waiting.observer, event) ||
            (!has_result_observers_ && is_result_observer(*waiting.observer)))
            continue;
        if (waiting.bytes > max_queued_bytes)
            ++waiting.dropped;
        else
            enqueue(waiting, event.line);
    }
}

task<void> observers::drain(std::stop_token stop) {
    const std::string_view type = name_of(event_type::session_end);
    const std::string line = support::to_json_text(
        json::object{{"type", type}, {"session_id", session_.events().session_id()}});
    for (queue& waiting : queues_)
        if (std::ranges::count(waiting.observer->listed.types, type) > 0)
            enqueue(waiting, line);
    return flush(std::move(stop));
}

task<void> observers::flush(std::stop_token stop) {
    clock::duration longest_timeout{};
    for (const queue& waiting : queues_)
        longest_timeout = std::max(longest_timeout, waiting.observer->listed.entry.timeout);
    co_await delivering_.join(stop, clock::now() + longest_timeout);
    co_await delivering_.join(std::stop_token(), clock::now() + wait_after_stop);
    give_up_.request_stop();
    co_await delivering_.join();
}

void observers::enqueue(queue& waiting, std::string_view line) {
    waiting.bytes += waiting.lines.emplace_back(line).size();
    if (!std::exchange(waiting.is_delivering, true))
        delivering_.spawn(deliver(waiting));
}

task<void> observers::deliver(queue& waiting) {
    co_await async::yield(); // The event that started this is still being handed to its readers.
    const hook& observer = *waiting.observer;
    while (!waiting.lines.empty()) {
        const plugin::request texts{session_.describe_to(*observer.owner), waiting.lines.front()};
        const plugin::call_result answer =
            co_await observer.owner->call(observer.listed.entry, texts, give_up_.get_token());
        if (!answer)
            report(waiting, answer.error().message);
        if (const std::size_t dropped = std::exchange(waiting.dropped, 0))
            report(waiting, "it is too slow, and missed " + support::count_of(dropped, "event"));
        waiting.bytes -= waiting.lines.front().size();
        waiting.lines.pop_front();
    }
    waiting.is_delivering = false;
}

// Once for each observer: the report is an event too, on which it might fail again.
void observers::report(queue& waiting, std::string_view why) {
    if (std::exchange(waiting.has_failed, true))
        return;
    if (warn_)
        warn_(*waiting.observer,
              fmt::format("the OnEvent hook of {} failed: {}", waiting.observer->name(), why));
    else
        session_.hook_failed(*waiting.observer, why);
}

} // namespace belay::gate
