#include "runbook/markdown.hpp"

#include "runbook/report.hpp"
#include "support/text/text.hpp"

#include <belay/risk.hpp>

#include <fmt/format.h>

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_listed_objects = 8;
constexpr std::size_t max_inline_value_bytes = 80;

/// Text as one line in which Markdown finds no heading, link, image, HTML or emphasis. Simple code
/// spans stay, so that a command in one can be copied.
std::string prose(std::string_view text) {
    const std::string shown = support::printable(support::trim(text));
    const bool keeps_spans = std::ranges::count(shown, '`') % 2 == 0 && !mentions(shown, {"``"});
    std::string line;
    bool in_span = false;
    for (const char letter : shown) {
        const bool starts_block = line.empty() && is_one_of(letter, {'-', '+', '=', '_'});
        if (keeps_spans && letter == '`')
            in_span = !in_span;
        else if (starts_block || (!in_span && std::string_view("\\`*[]<>#~|").find(letter) !=
                                                  std::string_view::npos))
            line += '\\';
        line += letter == '\n' || letter == '\t' ? ' ' : letter;
    }
    return line;
}

std::size_t longest_backtick_run(std::string_view text) {
    std::size_t longest = 0;
    std::size_t run = 0;
    for (const char letter : text) {
        run = letter == '`' ? run + 1 : 0;
        longest = std::max(longest, run);
    }
    return longest;
}

std::string code_span(std::string_view text) {
    const std::string ticks(longest_backtick_run(text) + 1, '`');
    return fmt::format("{0}{1}{2}{1}{0}", ticks, ticks.size() > 1 ? " " : "",
                       support::printable_line(text));
}

/// A block inside a list item. No line of the text can close it, or start at the margin.
std::string code_block(std::string_view text, std::string_view language, std::size_t indent) {
    const std::string margin(indent, ' ');
    const std::string fence(std::max<std::size_t>(3, longest_backtick_run(text) + 1), '`');
    const std::string shown = support::printable(text);
    std::string block = fmt::format("{}{}{}\n", margin, fence, language);
    for (const std::string_view line : support::split_lines(shown))
        block += fmt::format("{}{}\n", margin, line);
    return block + margin + fence + '\n';
}

/// Observations or citations, grouped by object. `key` is the field that holds the text.
std::string evidence_list(const json::array& seen, std::string_view key = "value") {
    std::string text;
    std::string_view object;
    for (const json::value& one : seen) {
        if (text_at(one, "object") != object)
            text += fmt::format("\n{}\n\n", code_span(text_at(one, "object")));
        object = text_at(one, "object");
        const std::string field = code_span(text_at(one, "field"));
        if (const std::string_view value = text_at(one, key);
            value.size() <= max_inline_value_bytes && !mentions(value, {"\n"}))
            text += fmt::format("- {}: {}\n", field, code_span(value));
        else
            text += fmt::format("- {}:\n{}", field, code_block(value, "text", 2));
    }
    return text;
}

std::string steps_section(std::string_view title, const json::array& steps, bool by_code) {
    std::string text;
    std::size_t count = 0;
    for (const json::value& one : steps) {
        if ((text_at(one, "by") == "code") != by_code)
            continue;
        const std::string marker = fmt::format("{}. ", ++count);
        text += marker;
        text += prose(plain_text(one.is_object() ? value_at(one, "description") : one));
        if (const std::string_view command = text_at(one, "command"); !command.empty()) {
            const auto rated = parse_risk(text_at(one, "risk"));
            text += fmt::format(" (risk: **{}**)\n{}", rated ? belay::name_of(*rated) : "not rated",
                                code_block(command, "sh", marker.size()));
        } else {
            text += '\n';
        }
    }
    return text.empty() ? "" : fmt::format("\n### {}\n\n{}", title, text);
}

std::string steps_sections(const json::value& runbook, bool by_code) {
    std::string text = steps_section("Steps", list_at(runbook, "steps"), by_code);
    if (by_code && true_at(runbook, "fix_tested"))
        text += "\nCode applied this fix to its own copy of the objects, and the fault was gone.\n";
    return text + steps_section("Verify", list_at(runbook, "verify"), by_code) +
           steps_section("Rollback", list_at(runbook, "rollback"), by_code);
}

/// A line for each kind. A name in the target's namespace is shown without it.
std::string affects_section(const json::value& runbook) {
    const json::array& affected = list_at(runbook, "affects");
    std::vector<std::pair<std::string, std::vector<std::string>>> by_kind;
    for (const json::value& one : affected) {
        const target object = target_in(one);
        auto group = std::ranges::find(by_kind, object.kind, &decltype(by_kind)::value_type::first);
        if (group == by_kind.end())
            group = by_kind.insert(group, {object.kind, {}});
        const bool is_local =
            is_one_of<std::string_view>(object.ns, {"", text_at(runbook, "target.namespace")});
        group->second.push_back(code_span(is_local ? object.name : object.ns + '/' + object.name));
    }
    std::string text;
    for (auto& [kind, names] : by_kind) {
        const std::size_t shown = std::min(names.size(), kind == "Pod" ? 1 : max_listed_objects);
        text += fmt::format(
            "- {} {}{}\n", prose(kind), fmt::join(std::span(names).first(shown), ", "),
            shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : "");
    }
    if (const auto unlisted = number_at(runbook, "affects_count") - std::ssize(affected);
        unlisted > 0)
        text += fmt::format("- And {} more\n", unlisted);
    return text.empty() ? "" : "\n### Affected\n\n" + text;
}

/// "`Deployment shop/web`: oom_killed (memory_limit)". The names of causes need no escaping.
std::string markdown_title(const target& object, const json::value& found) {
    const std::string_view subcause = text_at(found, "subcause");
    return fmt::format("{}: {}{}", code_span(display_name(object)), text_at(found, "cause"),
                       subcause.empty() ? "" : fmt::format(" ({})", subcause));
}

std::string code_section(const json::value& runbook) {
    const target object = target_in(value_at(runbook, "target"));
    const std::string finding = prose(text_at(runbook, "finding"));
    if (text_at(runbook, "status") == "confirmed")
        return fmt::format("# {}\n\n## Confirmed by code\n\n{}\n{}\n### Evidence\n{}{}",
                           markdown_title(object, runbook), finding, affects_section(runbook),
                           evidence_list(list_at(runbook, "evidence")),
                           steps_sections(runbook, true));
    const std::string seen = evidence_list(list_at(runbook, "observations"));
    return fmt::format("# Inconclusive: {}\n\n{}\n{}{}", code_span(display_name(object)),
                       finding.empty() ? "No cause is established." : finding,
                       seen.empty() ? "" : "\n## Seen by code, and not explained\n", seen);
}

std::string other_findings_section(const json::array& others) {
    std::string text =
        others.empty() ? "" : "\n## Also found by code\n\nAsk about one to get its runbook.\n\n";
    for (const json::value& other :
         std::span(others.data(), std::min(others.size(), max_other_findings_shown)))
        text += fmt::format("- {}. {}\n", markdown_title(target_in(other), other),
                            prose(summary_without_subject(other)));
    if (others.size() > max_other_findings_shown)
        text += "- There are more: `belay call -m kubernetes scan_namespace` lists them.\n";
    return text;
}

std::string model_section(const json::value& runbook) {
    std::string text;
    if (text_at(runbook, "summary_by") == "model")
        text = fmt::format("\n> {}\n", prose(text_at(runbook, "summary")));
    if (const json::value& hypothesis = value_at(runbook, "hypothesis"); !hypothesis.is_null())
        text += fmt::format(
            "\n### Hypothesis\n\n> {}\n\nCode found each of these quotes, but has not checked "
            "what the model makes of them.\n{}",
            prose(text_at(hypothesis, "statement")),
            evidence_list(list_at(hypothesis, "citations"), "quote"));
    text += steps_sections(runbook, false);
    return text.empty() ? ""
                        : "\n## Suggested by the model\n\nThis part is not checked, and no command "
                          "was run.\n" +
                              text;
}

} // namespace

std::string to_markdown(const json::value& runbook, bool no_model) {
    return code_section(runbook) + other_findings_section(list_at(runbook, "other_findings")) +
           (no_model ? "\nNo model was used: code wrote all of this. No command was run.\n"
                     : model_section(runbook));
}

} // namespace belay::kubernetes
