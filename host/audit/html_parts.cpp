#include "audit/html_parts.hpp"

#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <algorithm>
#include <map>

namespace belay::audit {
namespace {

/// Whether each item is an object of texts with a `description`, and some have a `command`.
bool is_list_of_steps(const json::array& items) {
    const auto is_text = [](const json::key_value_pair& field) {
        return field.value().is_string();
    };
    const auto is_step = [&](const json::value& item) {
        const json::object* fields = item.if_object();
        return fields && fields->contains("description") && std::ranges::all_of(*fields, is_text);
    };
    const auto has_command = [](const json::value& step) {
        return step.get_object().contains("command");
    };
    return std::ranges::all_of(items, is_step) && std::ranges::any_of(items, has_command);
}

html show_steps(const json::array& steps) {
    html items;
    for (const json::value& step : steps) {
        const json::object& fields = step.get_object();
        html labels;
        for (const auto& field : fields) {
            const std::string_view key = field.key();
            if (key != "description" && key != "command")
                labels +=
                    html(R"( <span class="badge {}">{}: {}</span>)",
                         css_class_for(text_field(fields, key)), key, text_field(fields, key));
        }
        const std::string_view command = text_field(fields, "command");
        items += html("<li>{}{}{}</li>", text_field(fields, "description"), labels,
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

} // namespace

std::string_view css_class_for(std::string_view word) {
    static const std::map<std::string_view, std::string_view> classes{
        {"allow", "good"},         {"answer", "good"}, {"ran", "good"},
        {"read", "good"},          {"ask", "warn"},    {"write", "warn"},
        {"unknown", "warn"},       {"limit", "warn"},  {"started", "warn"},
        {"unknown effect", "bad"}, {"failed", "warn"}, {"interrupted", "warn"},
        {"hook_failed", "bad"},    {"deny", "bad"},    {"denied", "bad"},
        {"refuse", "bad"},         {"refusal", "bad"}, {"error", "bad"},
        {"destructive", "bad"}};
    const auto known = classes.find(word);
    return known == classes.end() ? "plain" : known->second;
}

html badge(std::string_view word) {
    return word.empty() ? html()
                        : html(R"(<span class="badge {}">{}</span>)", css_class_for(word), word);
}

std::string capped(std::string_view text) {
    constexpr std::size_t max_bytes = std::size_t{256} << 10;
    const std::string_view shown = support::utf8_prefix(text, max_bytes);
    return shown.size() == text.size() ? std::string(text)
                                       : fmt::format("{}\n[{} more bytes are in the journal.]",
                                                     shown, text.size() - shown.size());
}

html quoted(std::string_view label, std::string_view text) {
    if (text.empty())
        return {};
    const std::size_t lines = support::split_lines(text).size();
    return html("<details{}><summary>{} · {}</summary><pre>\n{}</pre></details>",
                lines <= 6 && text.size() <= 600 ? " open" : "", label,
                support::count_of(lines, "line"), capped(text));
}

html show_fields(const json::object& fields) {
    html rows;
    for (const auto& field : fields)
        rows += html("<dt>{}</dt><dd>{}</dd>", std::string_view(field.key()),
                     show_value(field.value()));
    return html("<dl>{}</dl>", rows);
}

html show_value(const json::value& value) {
    if (const json::string* text = value.if_string())
        return html("{}", capped(*text));
    if (const json::object* fields = value.if_object())
        return show_fields(*fields);
    const json::array* items = value.if_array();
    if (!items || items->empty())
        return html("{}", support::to_json_text(value));
    if (is_list_of_steps(*items))
        return show_steps(*items);
    if (is_table(*items))
        return show_table(*items);
    html list;
    for (const json::value& item : *items)
        list += html("<li>{}</li>", show_value(item));
    return html("<ul>{}</ul>", list);
}

} // namespace belay::audit
