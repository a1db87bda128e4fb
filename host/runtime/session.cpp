#include "runtime/session.hpp"

#include "agent/compaction.hpp"
#include "agent/turn.hpp"
#include "gate/batch.hpp"
#include "journal/reader.hpp"
#include "runtime/session_recovery.hpp"
#include "runtime/session_start.hpp"

namespace belay::runtime {
namespace {

journal::chain_end end_of(const std::vector<json::object>& stored) {
    return stored.empty() ? journal::chain_end() : journal::chain_end::after(stored.back());
}

/// The id names the session's folder.
bool is_valid_id(const std::filesystem::path& id) {
    return !id.empty() && id == id.filename() && !id.native().starts_with('.');
}

} // namespace

result<std::unique_ptr<session>> session::open(deployment& deployed, session_options options) {
    auto stored = open_storage(deployed, options);
    if (!stored)
        return stored.error();
    return std::unique_ptr<session>(new session(deployed, std::move(*stored), std::move(options)));
}

result<session::storage> session::open_storage(const deployment& deployed,
                                               const session_options& options) {
    storage stored{journal::new_session_id()};
    if (options.dry_run)
        return stored;
    const result<std::filesystem::path> file =
        options.resume.empty() ? deployed.state_folder() / "sessions" / (stored.id + ".jsonl")
                               : journal::find_journal(options.resume);
    if (!file)
        return file.error();
    auto opened = options.resume.empty() ? journal::writer::create(*file)
                                         : journal::writer::reopen(*file, stored.found);
    if (!opened)
        return opened.error();
    stored.file = std::move(*opened);
    const std::vector<json::object>& events = stored.found.events;
    stored.id = events.empty() ? file->stem().native()
                               : std::string(text_field(events.front(), "session_id"));
    if (!is_valid_id(stored.id))
        return fail("{} is no journal: it has no valid session_id", file->native());
    return stored;
}

session::session(deployment& deployed, storage stored, session_options options)
    : deployment_(deployed), journal_(std::move(stored.file)),
      events_(stored.id, deployed.policy().secrets, end_of(stored.found.events)),
      plugins_(events_, deployed.manifest().workspace,
               deployed.state_folder() / "sessions" / stored.id, options.dry_run),
      gate_(deployed.policy(), plugins_, std::move(options.ask_person),
            [this] { return sync_before_effect(); }),
      observers_(deployed.policy().offered, plugins_, deployed.loop()),
      history_(deployed.briefing()), takes_prose_(options.takes_prose) {
    for (const json::object& event : stored.found.events)
        remember(event);
    events_.subscribe([this](const journal::event& event) {
        if (event.stored)
            store(event);
    });
    events_.subscribe(std::move(options.watch));
    json::object start = describe_start(deployed, journal_ ? journal_->path().native() : "",
                                        !stored.found.events.empty(), gate_.offered().tool_names());
    if (!options.origin.empty())
        start["origin"] = options.origin;
    events_.emit(event_type::session_start, std::move(start));
    if (!options.resume.empty())
        recover(stored.found);
}

task<gate::outcome> session::run(std::string prompt, std::stop_token cancel) {
    const async::either_stop work(cancel, unrecorded_.get_token());
    agent::turn turn({deployment_.models(), history_, plugins_, gate_, deployment_.output(),
                      deployment_.manifest().limits, spent_, takes_prose_,
                      deployment_.before_none()});
    observers_.report_failures_to({});
    prompt = deployment_.policy().secrets.masked(std::move(prompt));
    const std::string_view source = std::exchange(prompt_source_, "continued");
    gate::ending end = co_await turn.run(std::move(prompt), source, work.token());
    if (journal_failure_)
        end = gate::cut_short(gate::outcome::error, journal_failure_->message);
    emit_result(end, turn.steps());
    co_return journal_failure_ ? gate::outcome::error : end.outcome;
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
    co_await observers_.drain(cancel);
}

void session::remember(const json::object& event) {
    history_.apply(event);
    spent_.apply(event);
    plugins_.apply(event);
}

void session::store(const journal::event& event) {
    if (journal_)
        if (const auto written = journal_->append(event.line); !written)
            stop_unrecorded(written.error());
    remember(event.fields);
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

void session::emit_result(const gate::ending& end, std::int64_t steps) {
    json::object fields = end.to_json();
    fields["steps"] = steps;
    for (auto& total : spent_.totals())
        fields[total.key()] = std::move(total.value());

    observers_.report_failures_to([this](std::string_view why) { deployment_.warn(why); });
    events_.emit(event_type::result, std::move(fields));
}

} // namespace belay::runtime
