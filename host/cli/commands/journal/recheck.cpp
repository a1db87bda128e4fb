// `journal recheck`.
#include "audit/recheck.hpp"
#include "async/waiting.hpp"
#include "cli/commands/journal/journal.hpp"
#include "cli/signals.hpp"
#include "cli/terminal/console.hpp"
#include "frontends/claude_code/claude_policy.hpp"
#include "frontends/claude_code/hook_request.hpp"
#include "journal/verify.hpp"
#include "plugin/crash_report.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

namespace belay::cli {
namespace {

namespace fs = std::filesystem;
using event_span = std::span<const json::object>;

struct recheck_options : common_options {
    std::vector<std::string> sessions;
    std::string store;
    bool exit_code = false;
};

/// The new manifest, brought up in one workspace at a time: plugins learn theirs when they start.
class new_policy {
public:
    new_policy(const recheck_options& options, console& screen, executor loop)
        : options_(options), screen_(screen), loop_(std::move(loop)) {}

    /// A manifest that guards Claude Code may name its tools.
    task<result<runtime::deployment*>> in(std::string workspace, bool guards_claude,
                                          std::stop_token stop) {
        if (!options_.selection.workspace.empty())
            workspace.clear();
        if (deployed_ && workspace == workspace_ && guards_claude == guards_claude_)
            co_return deployed_.get();
        co_await shut_down(stop);

        manifest::selection chosen = options_.selection;
        chosen.default_workspace = workspace_ = workspace;
        guards_claude_ = guards_claude;
        if (guards_claude)
            chosen.foreign_tools = frontends::claude_tool_names();
        deployed_ = std::make_unique<runtime::deployment>(
            loop_, [this](log_level level, std::string_view source, std::string_view message) {
                if (options_.verbose || level >= log_level::warning)
                    screen_.line({{style::dim, fmt::format("{}: {}", source, message)}});
            });
        const result<void> started = co_await deployed_->start(chosen, stop);
        if (started)
            co_return deployed_.get();
        co_await shut_down(stop);
        co_return started.error();
    }

    task<void> shut_down(std::stop_token stop) {
        if (deployed_)
            co_await deployed_->shut_down(stop);
        deployed_.reset();
    }

private:
    const recheck_options& options_;
    console& screen_;
    executor loop_;
    std::string workspace_;
    bool guards_claude_ = false;
    std::unique_ptr<runtime::deployment> deployed_;
};

/// The tools that Claude Code ran, if `belay hook` wrote these events.
std::vector<std::string> external_tools_in(event_span events) {
    std::vector<std::string> names;
    for (const json::object& event : events)
        if (event.contains("agent"))
            names.emplace_back(text_field(event, "tool"));
    return names;
}

/// The events of one run: up to the next resume.
event_span first_run(event_span events) {
    const auto next = std::find_if(events.begin() + 1, events.end(), [](const json::object& event) {
        return journal::type_of(event) == event_type::session_start;
    });
    return {events.begin(), next};
}

json::object describe(const audit::recorded_decision& taken) {
    return {{"decision", taken.decision}, {"by", taken.by}, {"reason", taken.reason}};
}

std::string in_words(const audit::recorded_decision& taken) {
    return fmt::format("{}{}{}{}{}", taken.decision, taken.by.empty() ? "" : " by ", taken.by,
                       taken.reason.empty() ? "" : ": ", support::shorten(taken.reason, 300));
}

class recheck_run {
public:
    recheck_run(const recheck_options& options, const executor& loop)
        : options_(options), policy_(options, screen_, loop) {}

    task<int> run(const store::journal_list& journals, std::stop_token stop) {
        result<void> usable;
        for (auto file = journals.begin();
             file != journals.end() && usable && !stop.stop_requested(); ++file)
            usable = co_await check(**file, stop);
        if (usable && sessions_ == 0) { // Report a broken manifest even with no sessions.
            const auto deployed = co_await policy_.in("", false, stop);
            if (!deployed)
                usable = deployed.error();
        }
        co_await policy_.shut_down(stop);
        if (stop.stop_requested())
            co_return exit_code::cancelled;
        if (!usable)
            co_return refuse_usage(usable.error());

        print_totals();
        if (!skipped_.empty())
            co_return exit_code::error;
        co_return options_.exit_code && !changes_.empty() ? exit_code::refusal : exit_code::success;
    }

private:
    /// Fails only if the manifest cannot be started. An unreadable journal is skipped.
    task<result<void>> check(const store::stored_journal& file, std::stop_token stop) {
        const auto stored = file.examine();
        if (!stored)
            co_return skip(file, stored.error().message);
        if (!stored->damage.empty() && !stored->damage.front().is_unfinished_write()) {
            if (stored->events.empty() || !stored->events.front().contains("session_id"))
                co_return skip(file, "it is not a journal");
            print_error(
                fmt::format("{} is damaged: {}", file.location(), stored->damage[0].message));
        }

        audit::recheck session;
        for (event_span left = stored->events; !left.empty();) {
            const event_span events = first_run(left);
            left = left.subspan(events.size());
            const std::string workspace(text_field(events.front(), "workspace"));
            const bool is_claude_session = text_field(events.front(), "session_id")
                                               .starts_with(frontends::claude_session_prefix);
            const auto deployed = co_await policy_.in(workspace, is_claude_session, stop);
            if (std::error_code ignored; !deployed && options_.selection.workspace.empty() &&
                                         !workspace.empty() &&
                                         !fs::is_directory(workspace, ignored))
                co_return skip(
                    file,
                    fmt::format("its workspace {} is gone, and --workspace names no other: {}",
                                workspace, deployed.error().message));
            if (!deployed)
                co_return deployed.error();
            std::optional<frontends::claude_policy> claude;
            if (const auto tools = external_tools_in(events); !tools.empty())
                claude.emplace(**deployed, tools, (*deployed)->manifest().workspace);
            const gate::policy rules = claude ? claude->rules() : (*deployed)->policy();
            co_await session.replay(**deployed, rules, events, stop);
        }
        ++sessions_;
        calls_ += session.calls();
        for (const audit::changed_decision& change : session.changes())
            if (!stop.stop_requested())
                add(text_field(stored->events.front(), "session_id"), change);
        co_return result<void>();
    }

    result<void> skip(const store::stored_journal& file, std::string_view why) {
        print_error(fmt::format("{} is left out: {}", file.location(), why));
        skipped_.emplace_back(json::object{{"journal", file.location()}, {"reason", why}});
        return {};
    }

    void add(std::string_view session_id, const audit::changed_decision& change) {
        changes_.emplace_back(json::object{{"session_id", session_id},
                                           {"seq", change.seq},
                                           {"call_id", change.call_id},
                                           {"tool", change.tool},
                                           {"input", change.input},
                                           {"before", describe(change.before)},
                                           {"after", describe(change.after)}});
        if (options_.json)
            return;
        for (const std::string& line :
             {fmt::format("{} seq {}: {} {}", session_id, support::to_json_text(change.seq),
                          change.tool.empty() ? "prompt" : change.tool,
                          support::shorten(support::to_json_text(change.input), 300)),
              "  was  " + in_words(change.before), "  now  " + in_words(change.after)})
            screen_.put_text(support::printable_line(line));
    }

    void print_totals() {
        if (options_.json)
            screen_.put_json(support::to_json_text(json::object{{"sessions", sessions_},
                                                                {"calls", calls_},
                                                                {"changes", changes_},
                                                                {"skipped", skipped_}}));
        else
            screen_.put_text(fmt::format(
                "{} in {} of {}.", support::count_of(changes_.size(), "changed decision"),
                support::count_of(calls_, "call"), support::count_of(sessions_, "session")));
    }

    const recheck_options& options_;
    console screen_;
    new_policy policy_;
    std::size_t sessions_ = 0;
    std::size_t calls_ = 0;
    json::array changes_;
    json::array skipped_;
};

task<int> recheck(const recheck_options& options) {
    if (options.selection.manifest.empty())
        co_return refuse_usage(fail("no manifest: give -m the one to try, or set BELAY_MANIFEST"));
    const auto journals = journals_named(options.store, options.sessions);
    if (!journals)
        co_return refuse_usage(journals.error());

    plugin::install_crash_handler();
    const executor loop = co_await asio::this_coro::executor;
    std::stop_source cancel;
    const std::function<void(int)> no_handler;
    async::task_group background(loop);
    background.spawn(watch_signals(cancel, no_handler));
    recheck_run all(options, loop);
    const int code = co_await all.run(*journals, cancel.get_token());
    cancel.request_stop();
    co_await background.join();
    co_return code;
}

} // namespace

command recheck_command() {
    const auto given = std::make_shared<recheck_options>();
    return {"recheck", "List the stored decisions that another manifest would change; no tool runs",
            given->after({sessions_option(given->sessions),
                          store_option(given->store),
                          {"--exit-code", "", "Exit 3 if a decision changes", &given->exit_code}}),
            [given] { return recheck(*given); }};
}

} // namespace belay::cli
