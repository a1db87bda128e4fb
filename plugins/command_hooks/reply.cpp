#include "reply.hpp"

#include "support/json/fields.hpp"
#include "support/json/json_repair.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace belay::command_hooks {
namespace {

using std::string_view;

/// Claude Code's limit of 10,000 characters, at up to four bytes each.
constexpr std::size_t max_text_bytes = 40'000;

constexpr int blocking_exit_code = 2;

std::string bounded(string_view text) {
    return support::valid_utf8(support::shorten(support::trim(text), max_text_bytes));
}

result<void> check_types(const json::object& fields) {
    using enum json::kind;
    static const std::map<string_view, json::kind> types{{"continue", bool_},
                                                         {"stopReason", string},
                                                         {"systemMessage", string},
                                                         {"decision", string},
                                                         {"reason", string},
                                                         {"hookSpecificOutput", object},
                                                         {"permissionDecision", string},
                                                         {"permissionDecisionReason", string},
                                                         {"additionalContext", string},
                                                         {"updatedInput", object}};
    for (const auto& [key, type] : types)
        if (!any_field(fields, key).is_null() && fields.at(key).kind() != type)
            return fail("{} must be of type {}", key, string_view(json::to_string(type)));
    return {};
}

result<void> read_permission(const json::object& specific, reply& into) {
    if (!any_field(specific, "updatedInput").is_null())
        into.input = object_field(specific, "updatedInput");
    if (any_field(specific, "permissionDecision").is_null())
        return {};
    const string_view word = text_field(specific, "permissionDecision");
    const auto given = word == "defer" ? decision::ask : parse_decision(word);
    if (!given || given == decision::refuse)
        return fail("permissionDecision must be allow, deny, ask or defer");
    if (given >= into.decision) {
        into.decision = given;
        if (!any_field(specific, "permissionDecisionReason").is_null())
            into.reason = bounded(text_field(specific, "permissionDecisionReason"));
    }
    return {};
}

result<reply> read_object(string_view event, const json::object& fields) {
    const json::object& specific = object_field(fields, "hookSpecificOutput");
    for (const json::object* part : {&fields, &specific})
        if (const auto fits = check_types(*part); !fits)
            return fits.error();
    if (!any_field(fields, "hookSpecificOutput").is_null() &&
        text_field(specific, "hookEventName") != event)
        return fail(R"(hookSpecificOutput needs "hookEventName": "{}")", event);
    if (event == "PreToolUse" && fields.contains("permissionDecision"))
        return fail("permissionDecision belongs inside hookSpecificOutput");

    reply read{.reason = bounded(text_field(fields, "reason")),
               .context = bounded(text_field(specific, "additionalContext")),
               .note = bounded(text_field(fields, "systemMessage"))};
    if (const string_view word = text_field(fields, "decision"); word == "block")
        read.decision = decision::deny;
    else if (word == "approve")
        read.decision = decision::allow;
    else if (!any_field(fields, "decision").is_null())
        return fail("decision must be block or approve");

    if (event == "PreToolUse")
        if (const auto fits = read_permission(specific, read); !fits)
            return fits.error();
    for (const char* key : {"updatedMCPToolOutput", "updatedToolOutput"})
        if (event == "PostToolUse" && !any_field(specific, key).is_null())
            read.output = specific.at(key);
    if (!field_or(fields, "continue", true)) {
        read.decision = decision::refuse;
        read.reason = bounded(text_field(fields, "stopReason"));
    }
    return read;
}

/// Finds the strictest objection in output that also has other text, such as the banner of a
/// shell's profile. Fails if an objection seems to be there but cannot be parsed. An approval or a
/// rewrite counts only when it is the whole output.
result<std::optional<reply>> find_objection(string_view event, string_view text) {
    std::optional<reply> strictest;
    bool has_decision = false;
    for (std::size_t at = text.find('{'); at != string_view::npos; at = text.find('{', at)) {
        json::stream_parser parser;
        json::error_code error;
        const std::size_t size = parser.write_some(text.substr(at), error);
        if (error || !parser.done()) {
            ++at;
            continue;
        }
        at += size;
        auto read = read_object(event, parser.release().as_object());
        has_decision = has_decision || (read && read->decision);
        if (read && read->decision > (strictest ? strictest->decision : decision::allow))
            strictest = std::move(*read);
    }
    if (!has_decision && event == "PreToolUse" && text.find("\"permissionDecision\"") != text.npos)
        return fail("its permissionDecision is not in a valid answer");
    return strictest;
}

/// Why the script was killed or did not start. Empty if it exited by itself.
std::string why_cut_off(const process_result& ended) {
    if (ended.timed_out)
        return "timed out";
    if (ended.truncated)
        return "printed too much";
    if (ended.signal)
        return fmt::format("was killed by signal {}", *ended.signal);
    return ended.exit_code ? "" : "did not run: " + ended.failure;
}

/// The last line of standard error, which is where a stack trace states its cause.
std::string last_error_line(string_view errors) {
    errors = support::trim(errors);
    errors.remove_prefix(errors.rfind('\n') + 1);
    return errors.empty() ? "" : ": " + support::valid_utf8(support::shorten(errors, 500));
}

} // namespace

void reply::merge(reply other) {
    if (other.decision > decision) {
        decision = other.decision;
        reason = std::move(other.reason);
    } else if (other.decision && other.decision == decision && other.reason != reason) {
        append_line(reason, other.reason);
    }
    append_line(context, other.context);
    append_line(note, other.note);
    append_line(failure, other.failure);
    must_block = must_block || other.must_block;
    if (other.input)
        input = std::move(other.input);
    if (other.output)
        output = std::move(other.output);
}

reply read_reply(string_view event, string_view name, const process_result& ended) {
    const auto failed = [name](string_view why) {
        return reply{.failure = fmt::format("`{}` {}", name, why)};
    };
    if (const std::string why = why_cut_off(ended); !why.empty())
        return failed(why);

    const std::string printed = support::valid_utf8(ended.output);
    const string_view text = support::trim(support::without_bom(printed));
    bool is_json = text.starts_with('{');
    const std::string repaired = support::without_lone_surrogates(std::string(text));
    const auto fields = support::parse_json_object(repaired);
    result<reply> read = reply{};
    if (fields) {
        read = read_object(event, *fields);
    } else if (auto objection = find_objection(event, repaired); objection && *objection) {
        read = std::move(**objection);
        is_json = true;
    } else if (is_json || !objection) {
        read = is_json ? fields.error() : objection.error();
    }

    if (ended.exit_code == blocking_exit_code) {
        reply block = read ? std::move(*read) : reply{};
        if (block.decision < decision::deny || block.reason.empty())
            block.reason = bounded(ended.errors);
        block.decision = std::max(block.decision, std::optional(decision::deny));
        return block;
    }
    if (!read)
        return failed("printed broken JSON: " + read.error().message);
    if (!is_json && ended.exit_code != 0)
        return failed(fmt::format("exited with code {}{}", ended.exit_code.value_or(0),
                                  last_error_line(ended.errors)));
    if (!is_json && (event == "UserPromptSubmit" || event == "SessionStart"))
        read->context = bounded(text);
    return std::move(*read);
}

void append_line(std::string& text, string_view line) {
    text.append(text.empty() || line.empty() ? "" : "\n").append(line);
}

} // namespace belay::command_hooks
