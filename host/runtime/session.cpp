#include "runtime/session.hpp"

#include "agent/compaction.hpp"
#include "agent/turn.hpp"
#include "gate/batch.hpp"
#include "support/json/fields.hpp"

namespace belay::runtime {

task<gate::turn_outcome> session::run(std::string prompt, std::stop_token cancel,
                                      postponer postpone) {
    const async::either_stop work(cancel, journal_failed_.get_token());
    agent::turn turn({uses_models_ ? deployment_.models() : nullptr, history_, plugins_, gate_,
                      deployment_.output(), deployment_.manifest().limits, spent_, takes_prose_,
                      deployment_.before_none()});
    observers_.report_failures_to({});
    prompt = deployment_.policy().secrets.masked(std::move(prompt));
    const std::string_view source = std::exchange(prompt_source_, "continued");
    gate::ending end = co_await turn.run(std::move(prompt), source, work.token());
    if (journal_failure_)
        end = gate::cut_short(gate::turn_outcome::error, journal_failure_->message);
    stop_recording_hook_failures();
    if (const std::optional<std::string> reason = postpone ? postpone(end) : std::nullopt)
        note(*reason);
    else
        co_await emit_result(end, turn.steps());
    co_return journal_failure_ ? gate::turn_outcome::error : end.outcome;
}

task<void> session::end_without_running(gate::ending end) {
    stop_recording_hook_failures();
    co_await emit_result(end, 0);
}

task<gate::call_end> session::call(const model::tool_call& proposed, std::stop_token cancel) {
    const async::either_stop work(cancel, journal_failed_.get_token());
    std::vector<gate::call_end> ends =
        co_await gate::run_batch(gate_, std::span(&proposed, 1), work.token());
    for (const gate::added_context& context : ends.front().contexts)
        plugins_.add_context(context);
    co_return std::move(ends.front());
}

task<std::optional<gate::judged_call>> session::explain(const model::tool_call& proposed,
                                                        std::stop_token cancel) {
    result<gate::judged_call> judged = co_await gate_.judge(proposed, cancel);
    if (judged)
        co_return std::move(*judged);
    gate_.report(proposed, {judged.error().message, call_status::invalid});
    co_return std::nullopt;
}

task<result<void>> session::compact(std::stop_token cancel) {
    if (!deployment_.models())
        co_return fail("there is no model, so there is nothing to compact");
    model::provider& model = *deployment_.models()->candidates(history_, clock::now()).front();
    const bool compacted = co_await agent::compact_on_request(model, history_, events_, cancel);
    if (!compacted)
        co_return fail("there is nothing to compact");
    co_return result<void>();
}

task<result<void>> session::flush() {
    result<void> flushed;
    if (journal_)
        flushed = co_await journal_->flush();
    if (!flushed)
        on_journal_failure(flushed.error());
    co_return flushed;
}

task<result<void>> session::sync() {
    result<void> synced;
    if (journal_)
        synced = co_await journal_->sync();
    if (!synced)
        on_journal_failure(synced.error());
    co_return synced;
}

task<void> session::close(std::stop_token cancel) {
    // Sync only if a call had side effects: anything else that is lost can be repeated safely.
    if (had_effects_)
        static_cast<void>(co_await sync());
    if (journal_)
        co_await journal_->close();
    if (mode_ == mode::agent)
        co_await observers_.drain(cancel);
    else
        co_await observers_.flush(cancel);
}

void session::remember(const json::object& event) {
    if (mode_ == mode::agent)
        history_.apply(event);
    spent_.apply(event);
    plugins_.apply(event);
}

void session::record(const journal::event& event) {
    if (journal_)
        if (const auto written = journal_->append(event.line); !written)
            on_journal_failure(written.error());
    remember(event.fields);
    last_seq_ = count_field(event.fields, "seq");
    if (mode_ == mode::agent && event.type == event_type::result)
        result_line_ = event.line;
    else if (mode_ != mode::scratch)
        observers_.notify(event);
}

void session::on_journal_failure(const failure& why) {
    if (std::exchange(journal_failure_, why))
        return;
    deployment_.log(log_level::error, "belay", why.message);
    journal_failed_.request_stop();
}

task<void> session::sync_before_effect() {
    had_effects_ = true;
    static_cast<void>(co_await sync()); // A failure has stopped the call.
}

void session::note(std::string_view text) {
    events_.emit(event_type::note, {{"plugin", "belay"}, {"text", text}});
}

// `result` has to stay the last event.
void session::stop_recording_hook_failures() {
    observers_.report_failures_to([this](const gate::hook& observer, std::string_view why) {
        deployment_.warn(why);
        if (on_late_hook_failure_)
            on_late_hook_failure_(observer);
    });
}

task<void> session::emit_result(const gate::ending& end, std::int64_t steps) {
    json::object fields = end.to_json();
    fields["steps"] = steps;
    for (auto& total : spent_.totals())
        fields[total.key()] = std::move(total.value());
    const bool had_failed = journal_failure_.has_value();
    if (before_result_) {
        const result<void> flushed = co_await flush();
        bool is_handed_over = false;
        if (flushed)
            is_handed_over = co_await before_result_(last_seq_);
        if (is_handed_over)
            observers_.leave_out_result_observers();
    }
    events_.emit(event_type::result, std::move(fields));

    // If another server has taken the session over, only that one's result may be posted.
    const result<void> stored = co_await flush();
    if (stored || had_failed)
        observers_.notify({event_type::result, json::object(), result_line_, true});
}

} // namespace belay::runtime
