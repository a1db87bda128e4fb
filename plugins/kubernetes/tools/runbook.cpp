#include "tools/runbook.hpp"

#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

namespace belay::kubernetes {
namespace {

/// Text as one line in which Markdown finds no heading, link, image, HTML or emphasis.
std::string prose(std::string_view text) {
    std::string line;
    for (const char letter : support::printable(support::trim(text))) {
        const bool starts_block = line.empty() && is_one_of(letter, {'-', '+', '=', '_'});
        if (starts_block || std::string_view("\\`*[]<>#~|").find(letter) != std::string_view::npos)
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

std::string evidence_section(const evidence& seen) {
    std::string text;
    std::string_view object;
    for (const observation& one : seen) {
        if (one.object != object)
            text += fmt::format("\n{}\n\n", code_span(one.object));
        object = one.object;
        if (one.value.size() <= 60 && !mentions(one.value, {"\n"}))
            text += fmt::format("- {}: {}\n", code_span(one.field), code_span(one.value));
        else
            text +=
                fmt::format("- {}:\n{}", code_span(one.field), code_block(one.value, "text", 2));
    }
    return text;
}

std::string steps_section(std::string_view title, const json::array& steps) {
    std::string text = steps.empty() ? "" : fmt::format("\n### {}\n\n", title);
    for (std::size_t index = 0; index < steps.size(); ++index) {
        const json::value& step = steps[index];
        const std::string marker = fmt::format("{}. ", index + 1);
        text += marker + prose(text_at(step, "description"));
        if (const std::string_view command = text_at(step, "command"); !command.empty()) {
            const auto rated = parse_risk(text_at(step, "risk"));
            text += fmt::format(" (risk: **{}**)\n{}", rated ? belay::name_of(*rated) : "not rated",
                                code_block(command, "sh", marker.size()));
        } else {
            text += '\n';
        }
    }
    return text;
}

std::string markdown(const json::value& runbook, const target& subject, const evidence& seen) {
    const std::string object = code_span(fmt::format("{} {}{}{}", subject.kind, subject.ns,
                                                     subject.ns.empty() ? "" : "/", subject.name));
    std::string text;
    if (seen.empty())
        text = fmt::format(
            "# Inconclusive: {}\n\nNo cause is established. Nothing below has been checked.\n",
            object);
    else
        text = fmt::format(
            "# {}: {}\n\n## Confirmed by code\n\nThe cause is `{}`, on this evidence.\n{}", object,
            text_at(runbook, "cause"), text_at(runbook, "cause"), evidence_section(seen));
    text += fmt::format(
        "\n## Suggested by the model\n\nThis part is not checked, and no command was run. "
        "Code rated each command's risk.\n\n> {}\n",
        prose(text_at(runbook, "summary")));
    text += steps_section("Steps", list_at(runbook, "steps"));
    text += steps_section("Verify", list_at(runbook, "verify"));
    return text + steps_section("Rollback", list_at(runbook, "rollback"));
}

constexpr std::string_view blank_form = R"({"status": "confirmed", "target": null, "cause": null,
    "summary": "<what is wrong>",
    "steps": [{"description": "<the fix>", "command": "<kubectl command>"}],
    "verify": [{"description": "<the check>", "command": "<kubectl command>"}],
    "rollback": [{"description": "<the undo>", "command": "<kubectl command>"}]})";

/// A blank of the form that the runbook still has, or nothing.
std::string_view blank_left_in(const json::value& runbook) {
    const std::string text = support::to_json_text(runbook);
    for (std::size_t start = 0; (start = blank_form.find('<', start + 1)) != blank_form.npos;) {
        const auto blank = blank_form.substr(start, blank_form.find('>', start) + 1 - start);
        if (mentions(text, {blank}))
            return blank;
    }
    return {};
}

stop_answer send_back(std::string_view why) {
    return {.send_back = fmt::format(
                "The runbook was not accepted. {}\nAnswer again with a target and cause that "
                "validate_diagnosis confirms, or with status \"inconclusive\" and no cause.",
                why)};
}

stop_answer accept(json::value runbook, const target& subject, const evidence& seen) {
    runbook.get_object()["evidence"] = to_json(seen);
    return {.text = markdown(runbook, subject, seen), .output = std::move(runbook)};
}

} // namespace

bool is_runbook(const json::value& output) {
    return value_at(output, "status").is_string() && value_at(output, "target").is_object();
}

json::value runbook_form(const target& subject, std::string_view cause) {
    json::value form = json::parse(blank_form);
    form.at("target") = {{"kind", subject.kind}, {"namespace", subject.ns}, {"name", subject.name}};
    form.at("cause") = cause;
    return form;
}

stop_answer check_runbook(json::value runbook,
                          const std::function<reading<std::shared_ptr<cluster>>()>& open) {
    if (const std::string_view blank = blank_left_in(runbook); !blank.empty())
        return {.send_back = fmt::format("The runbook still says {}. Answer again, with your own "
                                         "words in place of each <...>.",
                                         blank)};
    const json::value named = value_at(runbook, "target");
    if (text_at(runbook, "status") != "confirmed") {
        runbook.get_object().erase("cause");
        return accept(std::move(runbook),
                      {std::string(text_at(named, "kind")),
                       std::string(text_at(named, "namespace")),
                       std::string(text_at(named, "name"))},
                      {});
    }
    const auto claimed = parse_cause(text_at(runbook, "cause"));
    if (!claimed)
        return send_back(fmt::format("A confirmed runbook needs one of these as its cause: {}.",
                                     fmt::join(cause_names(), ", ")));
    const auto source = open();
    if (!source)
        return send_back(source.error().message);

    const target subject = target::from(named, **source);
    const judgement judged = validate(**source, subject, *claimed);
    if (judged.verdict == outcome::confirmed)
        return accept(std::move(runbook), subject, judged.seen);
    return send_back(fmt::format("{} {}/{}: {} Evidence: {}", subject.kind, subject.ns,
                                 subject.name, judged.reason,
                                 support::to_json_text(json::value(to_json(judged.seen)))));
}

} // namespace belay::kubernetes
