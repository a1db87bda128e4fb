#include "audit/report.hpp"

#include "audit/html_parts.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

namespace belay::audit {
namespace {

constexpr std::string_view style_sheet =
#include "report.css.inc"
    ;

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
                     name, sum.replies, sum.used.input_tokens, sum.used.cached_tokens,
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

} // namespace

std::string report_page(const story& told) {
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

} // namespace belay::audit
