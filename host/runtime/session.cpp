#include "runtime/session.hpp"

#include "agent/compaction.hpp"
#include "agent/compaction_plan.hpp"
#include "agent/turn.hpp"
#include "gate/batch.hpp"
#include "journal/reader.hpp"

#include <algorithm>
#include <ranges>

namespace belay::runtime {
namespace {

std::int64_t next_seq(const std::vector<json::object>& stored) {
    const json::value* last = stored.empty() ? nullptr : stored.back().if_contains("seq");
    return last && last->is_int64() ? last->get_int64() + 1 : std::ssize(stored);
}

/// What the model is told of a call that a stored session left without a result.
std::string interrupted_result(const std::vector<json::object>& stored, std::string_view call_id) {
    const bool had_started = std::ranges::any_of(stored, [&](const json::object& event) {
        return text_field(event, "type") == "tool_start" && text_field(event, "call_id") == call_id;
    });
    return had_started ? fmt::format("The host stopped during this call{}", gate::unknown_effect)
                       : "Not run: the host stopped before this call.";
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
                                         : journal::writer::reopen(*file, stored.events);
    if (!opened)
        return opened.error();
    stored.file = std::move(*opened);
    if (!stored.events.empty())
        stored.id = text_field(stored.events.front(), "session_id");
    return stored;
}

session::session(deployment& deployed, storage stored, session_options options)
    : deployment_(deployed), journal_(std::move(stored.file)),
      events_(stored.id, deployed.policy().secrets, next_seq(stored.events)),
      plugins_(events_, deployed.manifest().workspace,
               deployed.state_folder() / "sessions" / stored.id, options.dry_run),
      gate_(deployed.policy(), plugins_, std::move(options.ask_person)),
      observers_(deployed.policy().offered, plugins_, deployed.loop()),
      history_(deployed.briefing()), prompt_source_(stored.events.empty() ? "new" : "resumed"),
      takes_prose_(options.takes_prose) {
    for (const json::object& event : stored.events)
        remember(event);
    events_.subscribe([this](const journal::event& event) {
        if (event.stored)
            store(event);
    });
    events_.subscribe(std::move(options.watch));
    announce_start(stored.events);
    for (const model::tool_call& call : history_.unanswered_calls())
        gate_.report(call, {interrupted_result(stored.events, call.id)});
}

task<gate::outcome> session::run(std::string prompt, std::stop_token cancel) {
    const io::either_stop work(cancel, unrecorded_.get_token());
    agent::turn turn({deployment_.models(), history_, plugins_, gate_, deployment_.output(),
                      deployment_.manifest().limits, spent_, takes_prose_});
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
    const io::either_stop work(cancel, unrecorded_.get_token());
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
    gate_.report(proposed, {judged.error().message});
    co_return std::nullopt;
}

task<result<void>> session::compact(std::stop_token cancel) {
    model::provider& model = *deployment_.models().candidates(history_, clock::now()).front();
    const std::size_t room = agent::movable_bytes(history_.messages()) / 4;
    const bool compacted =
        co_await agent::compact(model, history_, events_, room, "the user asked for it", cancel);
    if (!compacted)
        co_return fail("there is nothing to compact");
    co_return result<void>();
}

task<void> session::close(std::stop_token cancel) {
    co_await observers_.drain(cancel);
}

void session::remember(const json::object& event) {
    history_.apply(event);
    spent_.apply(event);
    plugins_.apply(event);
}

void session::store(const journal::event& event) {
    if (journal_ && !journal_failure_) {
        if (const auto written = journal_->append(event.line); !written) {
            journal_failure_ = written.error();
            deployment_.log(log_level::error, "belay", written.error().message);
            unrecorded_.request_stop();
        }
    }
    remember(event.fields);
    observers_.notify(event);
}

void session::announce_start(const std::vector<json::object>& stored) {
    json::array plugins;
    for (const loaded_plugin& loaded : deployment_.plugins())
        plugins.emplace_back(loaded.entry->name);
    const manifest::manifest& described = deployment_.manifest();
    events_.emit("session_start",
                 {{"format", journal::format},
                  {"journal", journal_ ? json::value(journal_->path().native()) : json::value()},
                  {"manifest", described.files.front().native()},
                  {"workspace", described.workspace.native()},
                  {"resumed", !stored.empty()},
                  {"tools", json::value_from(gate_.offered().tool_names())},
                  {"plugins", std::move(plugins)}});
}

void session::emit_result(const gate::ending& end, std::int64_t steps) {
    json::object fields{{"outcome", name_of(end.outcome)},
                        {"text", end.text},
                        {"output", nullptr},
                        {"refusal", nullptr},
                        {"error", nullptr},
                        {"steps", steps}};
    fields["output"] = end.output;
    if (end.refusal)
        fields["refusal"] = {
            {"tool", end.refusal->tool.empty() ? json::value() : json::value(end.refusal->tool)},
            {"by", end.refusal->by},
            {"reason", end.refusal->reason}};
    if (!end.error.empty())
        fields["error"] = end.error;
    for (auto& total : spent_.totals())
        fields[total.key()] = std::move(total.value());

    observers_.report_failures_to(
        [this](std::string_view why) { deployment_.log(log_level::warning, "belay", why); });
    events_.emit("result", std::move(fields));
}

} // namespace belay::runtime
