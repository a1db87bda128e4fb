// `journal report`: a session as one HTML page.
#include "cli/console.hpp"
#include "cli/journal.hpp"
#include "cli/journal_html.hpp"
#include "cli/journal_story.hpp"
#include "journal/reader.hpp"
#include "support/json_text.hpp"
#include "support/text.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace belay::cli {
namespace {

constexpr std::string_view style_sheet =
#include "journal_report.css.inc"
    ;

/// The class that colours a word.
std::string_view tone_of(std::string_view word) {
    static const std::map<std::string_view, std::string_view> tones{
        {"allow", "good"},         {"answer", "good"}, {"ran", "good"},
        {"read", "good"},          {"ask", "warn"},    {"write", "warn"},
        {"unknown", "warn"},       {"limit", "warn"},  {"started", "warn"},
        {"unknown effect", "bad"}, {"failed", "warn"}, {"interrupted", "warn"},
        {"hook_failed", "bad"},    {"deny", "bad"},    {"denied", "bad"},
        {"refuse", "bad"},         {"refusal", "bad"}, {"error", "bad"},
        {"destructive", "bad"}};
    const auto known = tones.find(word);
    return known == tones.end() ? "plain" : known->second;
}

html badge(std::string_view word) {
    return word.empty() ? html() : html(R"(<span class="badge {}">{}</span>)", tone_of(word), word);
}

std::string capped(std::string_view text) {
    constexpr std::size_t max_bytes = std::size_t{256} << 10;
    const std::string_view shown = support::utf8_prefix(text, max_bytes);
    return shown.size() == text.size() ? std::string(text)
                                       : fmt::format("{}\n[{} more bytes are in the journal.]",
                                                     shown, text.size() - shown.size());
}

/// Long text is folded away under its label.
html quoted(std::string_view label, std::string_view text) {
    if (text.empty())
        return {};
    const std::size_t lines = support::split_lines(text).size();
    return html("<details{}><summary>{} · {}</summary><pre>\n{}</pre></details>",
                lines <= 6 && text.size() <= 600 ? " open" : "", label,
                support::count_of(lines, "line"), capped(text));
}

html show_value(const json::value& value);

html show_fields(const json::object& fields) {
    html rows;
    for (const auto& field : fields)
        rows += html("<dt>{}</dt><dd>{}</dd>", std::string_view(field.key()),
                     show_value(field.value()));
    return html("<dl>{}</dl>", rows);
}

/// Whether it is a runbook's step, with no field that would be lost in that form.
bool is_step(const json::value& item) {
    const json::object* fields = item.if_object();
    return fields && fields->contains("description") &&
           std::all_of(fields->begin(), fields->end(), [](const auto& field) {
               return field.value().is_string() &&
                      (field.key() == "description" || field.key() == "command" ||
                       field.key() == "risk");
           });
}

html show_steps(const json::array& steps) {
    html items;
    for (const json::value& step : steps) {
        const json::object& fields = step.get_object();
        const std::string_view command = text_field(fields, "command");
        items += html("<li>{} {}{}</li>", text_field(fields, "description"),
                      badge(text_field(fields, "risk")),
                      command.empty() ? html() : html("<pre>\n{}</pre>", command));
    }
    return html("<ol>{}</ol>", items);
}

/// Whether all are objects with the same keys, in one order.
bool is_table(const json::array& rows) {
    return std::ranges::all_of(rows, [&](const json::value& row) {
        return row.is_object() &&
               std::ranges::equal(row.get_object(), rows.front().get_object(), {},
                                  &json::key_value_pair::key, &json::key_value_pair::key);
    });
}

html show_table(const json::array& rows) {
    html head;
    for (const auto& field : rows.front().get_object())
        head += html("<th>{}</th>", std::string_view(field.key()));
    html body;
    for (const json::value& row : rows) {
        html cells;
        for (const auto& field : row.get_object())
            cells += html("<td>{}</td>", show_value(field.value()));
        body += html("<tr>{}</tr>", cells);
    }
    return html("<table><tr>{}</tr>{}</table>", head, body);
}

html show_value(const json::value& value) {
    if (const json::string* text = value.if_string())
        return html("{}", capped(*text));
    if (const json::object* fields = value.if_object())
        return show_fields(*fields);
    const json::array* items = value.if_array();
    if (!items || items->empty())
        return html("{}", support::to_json_text(value));
    if (std::ranges::all_of(*items, is_step))
        return show_steps(*items);
    if (is_table(*items))
        return show_table(*items);
    html list;
    for (const json::value& item : *items)
        list += html("<li>{}</li>", show_value(item));
    return html("<ul>{}</ul>", list);
}

html show_ruling(const json::object& event) {
    if (event.empty())
        return {};
    return html(R"(<p class="ruling">{} by <b>{}</b>: {}</p>)",
                badge(text_field(event, "decision")), text_field(event, "by"),
                text_field(event, "reason"));
}

html show_hooks(const json::array& answers) {
    html rows;
    for (const json::value& answer : answers)
        if (const json::object* fields = answer.if_object())
            rows += html("<dt>{}</dt><dd>{}</dd>", text_field(*fields, "plugin"),
                         describe_answer(*fields));
    return answers.empty() ? html()
                           : html("<details><summary>{}</summary><dl>{}</dl></details>",
                                  support::count_of(answers.size(), "hook answer"), rows);
}

html show_call(const told_call& call) {
    const json::array& answers = array_field(call.decision, "hooks");
    const bool was_rewritten = std::ranges::any_of(answers, [](const json::value& answer) {
        return answer.is_object() && answer.get_object().contains("rewrote");
    });
    const std::string_view risk = text_field(call.decision, "risk");
    html card(R"(<h3><code>{}</code> {} <small>{}{}</small></h3>)", call.tool, badge(call.state()),
              risk.empty() ? "" : "risk: ", risk);
    if (support::to_json_text(call.input()).size() <= 600)
        card += html(R"(<div class="input">{}</div>)", show_fields(call.input()));
    else
        card += html(R"(<details><summary>Input</summary><div class="input">{}</div></details>)",
                     show_fields(call.input()));
    if (was_rewritten && !call.proposed_input.empty())
        card +=
            quoted("Input before a hook rewrote it", support::to_pretty_json(call.proposed_input));
    card += show_ruling(call.approval_request);
    card += show_ruling(call.decision);
    card += show_hooks(answers);
    if (!call.is_denied())
        card += quoted("Result", text_field(call.result, "content"));
    return card;
}

html show_moment(const moment& entry) {
    const bool is_speech = entry.type == "prompt" || entry.type == "assistant";
    html body("<h3>{}</h3>", entry.title);
    if (entry.call)
        body = show_call(*entry.call);
    else if (is_speech || entry.text.size() <= 400)
        body += html(R"(<div class="text">{}</div>)", capped(entry.text));
    else
        body += quoted("Text", entry.text);
    return html("<li class=\"{}\"><time>{}</time><div>{}</div></li>\n",
                tone_of(entry.call ? entry.call->state() : entry.type), time_of_day(entry.time),
                body);
}

html show_ending(const story& told) {
    const json::value* output = told.last_result.if_contains("output");
    if (output && !output->is_null()) {
        const bool is_runbook = output->is_object() && output->get_object().contains("rollback");
        return html(R"(<h2>{}</h2><section>{}</section>)", is_runbook ? "Runbook" : "Output",
                    show_value(*output));
    }
    const auto last = std::find_if(told.timeline.rbegin(), told.timeline.rend(),
                                   [](const moment& entry) { return entry.type == "result"; });
    if (told.last_result.empty() || last == told.timeline.rend())
        return {};
    return html(R"(<h2>Result: {}</h2><section class="text">{}</section>)", last->title,
                capped(last->text));
}

html show_cost(const story& told) {
    std::map<std::string_view, model::tally> by_model;
    for (const json::object& event : told.stored.events)
        if (model::is_charge(event))
            by_model[text_field(event, "model")].add(event);
    html rows;
    for (const auto& [name, sum] : by_model)
        rows += html("<tr><td>{}</td><td>{}</td><td>{}</td><td>{}</td><td>{}</td><td>{}</td></tr>",
                     name, sum.calls, sum.used.input_tokens, sum.used.cached_tokens,
                     sum.used.output_tokens, dollars(sum.cost_usd()));
    return by_model.empty()
               ? html()
               : html("<h2>Cost</h2><section><table><tr><th>model</th><th>replies</th>"
                      "<th>tokens in</th><th>of those cached</th><th>tokens out</th><th>cost</th>"
                      "</tr>{}</table></section>",
                      rows);
}

html show_header(const story& told) {
    const auto figure = [](std::string_view label, const auto& value) {
        return html("<li><b>{}</b>{}</li>", value, label);
    };
    const model::usage& used = told.spent.used;
    html figures = figure("calls", told.calls);
    figures += figure("denied", told.denials);
    figures +=
        figure("tokens", told.is_foreign ? "unknown"
                                         : std::to_string(used.input_tokens + used.output_tokens));
    figures += figure("cost", dollars(told.spent.cost_usd()));
    figures += figure("hash chain", told.stored.damage.empty() ? "intact" : "damaged");
    html damage;
    for (const journal::damage& one : told.stored.damage)
        damage += html("<li>{}</li>", one.message);
    return html(R"(<header><p>Belay session <code>{}</code> · {} UTC {}</p><h1>{}</h1>
<ul class="figures">{}</ul></header>{})",
                told.id, date_and_time(text_field(told.first_start, "time")), badge(told.outcome),
                support::shorten(told.task, 200), figures,
                told.stored.damage.empty()
                    ? html()
                    : html(R"(<section class="alarm"><b>This journal is damaged, so this page may
not be what happened.</b><ul>{}</ul></section>)",
                           damage));
}

std::string page_of(const story& told) {
    html timeline;
    for (const moment& entry : told.timeline)
        timeline += show_moment(entry);
    const json::object record{{"manifest", text_field(told.first_start, "manifest")},
                              {"workspace", text_field(told.first_start, "workspace")},
                              {"journal", told.file.native()},
                              {"head hash", told.stored.head()}};
    const html body(R"({}
{}
<h2>Timeline</h2><ol class="timeline">{}</ol>
{}
<h2>Record</h2><section class="input">{}</section>)",
                    show_header(told), show_ending(told), timeline, show_cost(told),
                    show_fields(record));
    return html::page("Belay session " + told.id, style_sheet, body);
}

struct report_options {
    std::string session;
    std::string output;
    bool json = false;
};

result<void> write_page(const std::string& file, std::string_view page) {
    // Like the journal, it is for its owner only.
    const support::descriptor out(
        ::open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR));
    const result<void> written =
        out ? support::write_all(out.get(), page) : failure{support::last_error()};
    return written ? written : fail("cannot write {}: {}", file, written.error().message);
}

int report(const report_options& options) {
    const auto file = journal::find_journal(options.session);
    const auto told = file ? story::read(*file) : file.error();
    if (!told)
        return refuse_usage(told.error());
    const bool to_file = !options.output.empty() && options.output != "-";
    if (std::error_code ignored; options.output.ends_with(".jsonl") ||
                                 std::filesystem::equivalent(options.output, *file, ignored))
        return refuse_usage(fail("-o {} would put a page in a journal's place", options.output));

    std::string printed = page_of(*told);
    result<void> written = to_file ? write_page(options.output, printed) : result<void>();
    if (options.json) {
        json::object fields{{"session_id", told->id}};
        fields[to_file ? "file" : "html"] = to_file ? options.output : printed;
        printed = support::to_json_text(fields) + '\n';
    }
    if (written && (options.json || !to_file))
        written = support::write_all(STDOUT_FILENO, printed);
    if (!written)
        print_error(written.error().message);
    return written ? exit_code::success : exit_code::error;
}

} // namespace

command report_command() {
    const auto given = std::make_shared<report_options>();
    return {"report",
            "Write a session as one HTML page",
            {{"SESSION", "", "An id or a file", &given->session, true},
             {"-o,--output", "FILE", "Write it here, and not to standard output", &given->output},
             json_option(given->json)},
            [given] { return at_once([given] { return report(*given); }); }};
}

} // namespace belay::cli
