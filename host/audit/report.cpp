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
                badge(text_field(event, "decision")), decider_of(event),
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

html show_call(const journal::tracked_call& call) {
    const json::array& answers = array_field(call.decision, "hooks");
    const bool was_rewritten = std::ranges::any_of(answers, [](const json::value& answer) {
        return answer.is_object() && answer.get_object().contains("rewrote");
    });
    const std::string_view risk = text_field(call.decision, "risk");
    html card(R"(<h3><code>{}</code> {} <small>{}{}</small></h3>)", call.tool,
              badge(state_of(call)), risk.empty() ? "" : "risk: ", risk);
    if (support::to_json_text(call.input()).size() <= 600)
        card += html(R"(<div class="input">{}</div>)", show_fields(call.input()));
    else
        card += html(R"(<details><summary>Input</summary><div class="input">{}</div></details>)",
                     show_fields(call.input()));
    if (was_rewritten && !call.proposal.empty())
        card += quoted("Input before a hook rewrote it",
                       support::to_pretty_json(call.original_input()));
    card += show_ruling(call.approval_request);
    card += show_ruling(call.decision);
    card += show_hooks(answers);
    if (!call.is_denied())
        card += quoted("Result", text_field(call.result, "content"));
    return card;
}

html show_item(const timeline_item& item) {
    const bool is_speech = item.type == event_type::prompt || item.type == event_type::assistant;
    html body("<h3>{}</h3>", item.title);
    if (item.call)
        body = show_call(*item.call);
    else if (is_speech || item.text.size() <= 400)
        body += html(R"(<div class="text">{}</div>)", capped(item.text));
    else
        body += quoted("Text", item.text);
    return html("<li class=\"{}\"><time>{}</time><div>{}</div></li>\n",
                css_class_for(item.call ? state_of(*item.call) : name_of(item.type)),
                time_of_day(item.time), body);
}

html show_ending(const session_view& view) {
    const json::value* output = view.last_result.if_contains("output");
    if (output && !output->is_null())
        return html("<h2>Output</h2><section>{}</section>", show_value(*output));
    const auto last =
        std::find_if(view.timeline.rbegin(), view.timeline.rend(),
                     [](const timeline_item& item) { return item.type == event_type::result; });
    if (view.last_result.empty() || last == view.timeline.rend())
        return {};
    return html(R"(<h2>Result: {}</h2><section class="text">{}</section>)", last->title,
                capped(last->text));
}

html show_cost(const session_view& view) {
    std::map<std::string_view, model::usage_totals> by_model;
    for (const json::object& event : view.stored.events)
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

html show_header(const session_view& view) {
    const auto figure = [](std::string_view label, const auto& value) {
        return html("<li><b>{}</b>{}</li>", value, label);
    };
    const model::usage& used = view.spent.used;
    html figures = figure("calls", view.calls);
    figures += figure("denied", view.denials);
    figures +=
        figure("tokens", view.is_foreign ? "unknown"
                                         : std::to_string(used.input_tokens + used.output_tokens));
    figures += figure("cost", dollars(view.spent.cost_usd()));
    figures += figure("hash chain", view.stored.damage.empty() ? "intact" : "damaged");
    html damage;
    for (const journal::damage& one : view.stored.damage)
        damage += html("<li>{}</li>", one.message);
    return html(R"(<header><p>Belay session <code>{}</code> · {} UTC {}</p><h1>{}</h1>
<ul class="figures">{}</ul></header>{})",
                view.id, date_and_time(text_field(view.first_start, "time")), badge(view.outcome),
                support::shorten(view.task, 200), figures,
                view.stored.damage.empty()
                    ? html()
                    : html(R"(<section class="alarm"><b>This journal is damaged, so this page may
not be what happened.</b><ul>{}</ul></section>)",
                           damage));
}

} // namespace

std::string report_page(const session_view& view) {
    html timeline;
    for (const timeline_item& item : view.timeline)
        timeline += show_item(item);
    const json::object record{{"manifest", text_field(view.first_start, "manifest")},
                              {"workspace", text_field(view.first_start, "workspace")},
                              {"journal", view.location},
                              {"head hash", view.stored.head()}};
    const html body(R"({}
{}
<h2>Timeline</h2><ol class="timeline">{}</ol>
{}
<h2>Record</h2><section class="input">{}</section>)",
                    show_header(view), show_ending(view), timeline, show_cost(view),
                    show_fields(record));
    return html::page("Belay session " + view.id, style_sheet, body);
}

} // namespace belay::audit
