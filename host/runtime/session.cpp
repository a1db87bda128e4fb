#include "runtime/session.hpp"

#include "agent/compaction.hpp"
#include "agent/turn.hpp"
#include "async/time_slice.hpp"
#include "gate/batch.hpp"
#include "journal/locations.hpp"
#include "journal/reader.hpp"
#include "runtime/session_recovery.hpp"
#include "runtime/session_start.hpp"
#include "store/files/session_files.hpp"

namespace belay::runtime {
namespace {

journal::chain_end end_of(const std::vector<json::object>& stored) {
    return stored.empty() ? journal::chain_end() : journal::chain_end::after(stored.back());
}

result<store::open_session> open_in_state_folder(const deployment& deployed,
                                                 const session_options& options) {
    if (options.dry_run)
        return store::open_session{journal::new_session_id()};
    if (options.resume.empty())
        return store::files::create_session(deployed.state_folder(), journal::new_session_id());
    const result<std::filesystem::path> file = journal::find_journal(options.resume);
    return file ? store::files::reopen_session(*file) : file.error();
}

failure cannot_load(std::string_view id, const std::exception& error) {
    return fail("cannot load session {}: {}", id, error.what());
}

} // namespace

result<std::unique_ptr<session>> session::open(deployment& deployed, session_options options) {
    result<store::open_session> stored = open_in_state_folder(deployed, options);
    if (!stored)
        return stored.error();
    std::unique_ptr<session> opened(new session(deployed, *stored, options));
    try {
        for (const json::object& event : stored->stored.events)
            opened->remember(event);
    } catch (const std::exception& error) {
        return cannot_load(stored->id, error);
    }
    opened->begin(stored->stored, options);
    return opened;
}

task<result<std::unique_ptr<session>>>
session::open(deployment& deployed, store::open_session stored, session_options options) {
    std::unique_ptr<session> opened(new session(deployed, stored, options));
    std::vector<json::object>& events = stored.stored.events;
    async::time_slice slice;
    std::optional<failure> broken;
    try {
        for (const json::object& event : events) {
            opened->remember(event);
            co_await slice.yield_if_used_up();
        }
        opened->begin(stored.stored, options);
    } catch (const std::exception& error) {
        broken = cannot_load(stored.id, error);
    }
    if (broken) {
        co_await opened->close(std::stop_token());
        co_return *broken;
    }
    for (; !events.empty(); events.pop_back())
        co_await slice.yield_if_used_up();
    co_return std::move(opened);
}

session::session(deployment& deployed, store::open_session& stored, session_options& options)
    : deployment_(deployed), journal_(std::move(stored.writer)),
      events_(stored.id, deployed.policy().secrets, end_of(stored.stored.events)),
      plugins_(events_, deployed.manifest().workspace,
               journal::session_folder(deployed.state_folder(), stored.id), options.dry_run),
      gate_(deployed.policy(), plugins_, std::move(options.ask_person),
            [this] { return sync_before_effect(); }),
      observers_(deployed.policy().offered, plugins_, deployed.loop()), history_(deployed.prefix()),
      takes_prose_(options.takes_prose),
      on_late_hook_failure_(std::move(options.on_late_hook_failure)) {
    if (journal_)
        journal_->on_failure = std::bind_front(&session::stop_unrecorded, this);
}

void session::begin(const journal::contents& stored, session_options& options) {
    events_.subscribe([this](const journal::event& event) {
        if (event.stored)
            record(event);
    });
    events_.subscribe(std::move(options.watch));
    json::object start = describe_start(deployment_, journal_ ? journal_->file() : "",
                                        !stored.events.empty(), gate_.offered().tool_names());
    if (!options.origin.empty())
        start["origin"] = options.origin;
    if (!options.prompted_by.empty())
        start["prompted_by"] = options.prompted_by;
    events_.emit(event_type::session_start, std::move(start));
    if (!options.resume.empty() || !stored.events.empty())
        recover(stored);
}

task<gate::turn_outcome> session::run(std::string prompt, std::stop_token cancel,
                                      postponer postpone) {
    const async::either_stop work(cancel, unrecorded_.get_token());
    agent::turn turn({deployment_.models(), history_, plugins_, gate_, deployment_.output(),
                      deployment_.manifest().limits, spent_, takes_prose_,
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
    const async::either_stop work(cancel, unrecorded_.get_token());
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
        stop_unrecorded(flushed.error());
    co_return flushed;
}

task<result<void>> session::sync() {
    result<void> synced;
    if (journal_)
        synced = co_await journal_->sync();
    if (!synced)
        stop_unrecorded(synced.error());
    co_return synced;
}

task<void> session::close(std::stop_token cancel) {
    // Only how an effect ended is worth the wait: all else can be asked for again.
    if (had_effects_)
        static_cast<void>(co_await sync());
    if (journal_)
        co_await journal_->close();
    co_await observers_.drain(cancel);
}

void session::remember(const json::object& event) {
    history_.apply(event);
    spent_.apply(event);
    plugins_.apply(event);
}

void session::record(const journal::event& event) {
    if (journal_)
        if (const auto written = journal_->append(event.line); !written)
            stop_unrecorded(written.error());
    remember(event.fields);
    if (event.type == event_type::result)
        result_line_ = event.line;
    else
        observers_.notify(event);
}

void session::stop_unrecorded(const failure& why) {
    if (std::exchange(journal_failure_, why))
        return;
    deployment_.log(log_level::error, "belay", why.message);
    unrecorded_.request_stop();
}

task<void> session::sync_before_effect() {
    had_effects_ = true;
    static_cast<void>(co_await sync()); // A failure has stopped the call.
}

void session::recover(const journal::contents& stored) {
    const recovery_state left(stored);
    if (!stored.damage.empty())
        note(fmt::format("the journal is damaged, and the history with it: {}",
                         stored.damage.front().message));
    for (const std::string& change : left.changes_in(deployment_))
        note(change);
    if (left.has_prompt())
        prompt_source_ = "resumed";
    else
        note("this session has no stored prompt, so the model does not know of an earlier task");

    for (const recovery_state::open_call& call : left.calls()) {
        if (call.awaits_approval)
            events_.emit(event_type::approval_voided, {{"call_id", call.id}, {"tool", call.tool}});
        gate_.report({call.id, call.tool}, call.end);
    }
    for (const gate::added_context& context : left.contexts())
        plugins_.add_context(context);
}

void session::note(std::string_view text) {
    events_.emit(event_type::note, {{"plugin", "belay"}, {"text", text}});
}

// `result` has to stay the last event.
void session::stop_recording_hook_failures() {
    observers_.report_failures_to([this](std::string_view why) {
        deployment_.warn(why);
        if (on_late_hook_failure_)
            on_late_hook_failure_();
    });
}

task<void> session::emit_result(const gate::ending& end, std::int64_t steps) {
    json::object fields = end.to_json();
    fields["steps"] = steps;
    for (auto& total : spent_.totals())
        fields[total.key()] = std::move(total.value());
    const bool had_failed = journal_failure_.has_value();
    events_.emit(event_type::result, std::move(fields));

    // If another server has taken the session over, only that one's result may be posted.
    const result<void> stored = co_await flush();
    if (stored || had_failed)
        observers_.notify({event_type::result, json::object(), result_line_, true});
}

} // namespace belay::runtime
