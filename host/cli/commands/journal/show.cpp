// `journal list` and `journal show`.
#include "audit/session_view.hpp"
#include "cli/commands/journal/journal.hpp"
#include "cli/terminal/console.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <map>

namespace belay::cli {
namespace {

using support::printable_line;

struct list_options {
    std::vector<std::string> sessions;
    std::string store;
    bool json = false;
};

int list(const list_options& options) {
    const auto journals = journals_named(options.store, options.sessions);
    if (!journals)
        return refuse_usage(journals.error());
    console screen;
    std::size_t id_width = std::string_view("YYYYMMDD-hhmmss-12345678").size();
    for (const auto& stored : *journals)
        id_width = std::max(id_width, stored->id().size());
    constexpr std::string_view row = "{:<{}}  {:<19}  {:<11}  {:>5}  {:>6}  {:>9}  {}{}";
    if (!options.json)
        screen.put_text(journals->empty()
                            ? "There are no stored sessions."
                            : fmt::format(row, "SESSION", id_width, "STARTED (UTC)", "OUTCOME",
                                          "CALLS", "DENIED", "COST", "TASK", ""));
    // Sorted by start time, which an id gives only to the second, or not at all.
    std::multimap<std::string, json::value> rows;
    int code = exit_code::success;
    for (const auto& stored : *journals) {
        const auto view = audit::session_view::read(*stored);
        if (!view) {
            print_error(view.error().message);
            code = exit_code::error;
            continue;
        }
        const std::string_view started = text_field(view->first_start, "time");
        if (options.json)
            rows.emplace(started, view->summary());
        else
            rows.emplace(started,
                         fmt::format(row, view->id, id_width, audit::date_and_time(started),
                                     view->outcome, view->calls, view->denials,
                                     audit::dollars(view->spent.cost_usd()),
                                     view->stored.damage.empty() ? "" : "[damaged] ",
                                     support::shorten(view->task, 60)));
    }
    json::array summaries;
    for (auto& [started, view] : rows) {
        if (options.json)
            summaries.push_back(std::move(view));
        else
            screen.put_text(printable_line(view.as_string()));
    }
    if (options.json)
        screen.put_json(support::to_json_text(json::object{{"sessions", std::move(summaries)}}));
    return code;
}

struct show_options {
    std::string session;
    std::string store;
    bool full = false;
    bool json = false;
};

class session_printer {
public:
    session_printer(console& screen, bool full) : screen_(screen), full_(full) {}

    void print(const audit::session_view& view) {
        const model::usage& used = view.spent.used;
        line(fmt::format("session    {}: {}", view.id, view.outcome));
        line(fmt::format("started    {} UTC",
                         audit::date_and_time(text_field(view.first_start, "time"))));
        line(fmt::format("manifest   {}", text_field(view.first_start, "manifest")));
        line(fmt::format("workspace  {}", text_field(view.first_start, "workspace")));
        const std::string tokens =
            view.is_foreign
                ? "tokens unknown"
                : fmt::format("{} tokens in, {} out", used.input_tokens, used.output_tokens);
        line(fmt::format("totals     {}, {} denied; {}; cost {}",
                         support::count_of(view.calls, "call"), view.denials, tokens,
                         audit::dollars(view.spent.cost_usd())));
        line(view.stored.damage.empty()
                 ? fmt::format("chain      intact, head {}", view.stored.head())
                 : "chain      DAMAGED: " + view.stored.damage.front().message);
        line("");
        for (const audit::timeline_item& item : view.timeline) {
            if (item.call) {
                print_call(audit::time_of_day(item.time), *item.call);
            } else {
                line(fmt::format("{:<8}  {}", audit::time_of_day(item.time), item.title));
                quote(item.text,
                      full_ || item.type == event_type::prompt || item.type == event_type::result);
            }
        }
    }

private:
    static constexpr std::size_t max_lines = 4;
    static constexpr std::size_t max_line_bytes = 160;

    void line(std::string_view text) { screen_.put_text(printable_line(text)); }

    std::string fitted(std::string_view text, bool whole) const {
        return support::shorten(text, whole || full_ ? text.size() : max_line_bytes);
    }

    // The margin keeps quoted text from being mistaken for a timeline item.
    void quote(std::string_view text, bool whole) {
        const auto lines = support::split_lines(text);
        const std::size_t shown = whole ? lines.size() : std::min(lines.size(), max_lines);
        for (std::size_t index = 0; index < shown; ++index)
            screen_.put_text("          | " + support::printable(fitted(lines[index], whole)));
        if (shown < lines.size())
            line(fmt::format("          ({} more with --full)",
                             support::count_of(lines.size() - shown, "line")));
    }

    void print_ruling(const json::object& event) {
        if (!event.empty())
            line(fmt::format("          {} by {} (risk {}): {}", text_field(event, "decision"),
                             audit::decider_of(event), text_field(event, "risk"),
                             text_field(event, "reason")));
    }

    void print_call(std::string_view time, const journal::tracked_call& call) {
        line(fmt::format("{:<8}  {} [{}] {}", time, fitted(call.tool, false), audit::state_of(call),
                         fitted(support::to_json_text(call.input()), false)));
        for (const json::value& answer : array_field(call.decision, "hooks"))
            if (const json::object* fields = answer.if_object(); fields && full_)
                line(fmt::format("          hook {}: {}", text_field(*fields, "plugin"),
                                 audit::describe_answer(*fields)));
        print_ruling(call.approval_request);
        print_ruling(call.decision);
        if (!call.is_denied())
            quote(text_field(call.result, "content"), full_);
    }

    console& screen_;
    bool full_;
};

int show(const show_options& options) {
    const auto found = journals_named(options.store, {options.session});
    const auto view = found ? audit::session_view::read(*found->front()) : found.error();
    if (!view)
        return refuse_usage(view.error());
    console screen;
    if (options.json) {
        json::object whole = view->summary();
        whole["events"] = json::array(view->stored.events.begin(), view->stored.events.end());
        screen.put_json(support::to_json_text(whole));
    } else {
        session_printer(screen, options.full).print(*view);
    }
    return exit_code::success;
}

} // namespace

command list_command() {
    const auto given = std::make_shared<list_options>();
    return {"list",
            "List stored sessions, oldest first",
            {{"SESSION", "", "Ids or files; all stored sessions by default", &given->sessions},
             store_option(given->store),
             json_option(given->json)},
            [given] { return as_task([given] { return list(*given); }); }};
}

command show_command() {
    const auto given = std::make_shared<show_options>();
    return {"show",
            "Show what a session did, and who allowed it",
            {{"SESSION", "", "An id or a file", &given->session, true},
             {"--full", "", "Shorten nothing, and show each hook's answer", &given->full},
             store_option(given->store),
             json_option(given->json)},
            [given] { return as_task([given] { return show(*given); }); }};
}

} // namespace belay::cli
