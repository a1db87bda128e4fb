#include "cli/terminal/event_view.hpp"

#include "async/waiting.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <array>

namespace belay::cli {
namespace {

constexpr std::size_t max_summary_bytes = 100;
constexpr std::size_t max_detail_bytes = 240;

/// A short summary of a tool's input. Paths below the working directory are made relative.
std::string summary_of(const json::object& input) {
    std::error_code unknown;
    const std::string here = std::filesystem::current_path(unknown).native() + '/';
    std::string summary;
    for (const auto& field : input) {
        const json::string* given = field.value().if_string();
        std::string text = given ? std::string(*given)
                                 : fmt::format("{}={}", std::string_view(field.key()),
                                               support::to_json_text(field.value()));
        if (text + '/' == here)
            text = ".";
        summary += ' ' + text.substr(!unknown && text.starts_with(here) ? here.size() : 0);
    }
    return support::shorten(summary, max_summary_bytes);
}

std::string first_lines_of(std::string_view content) {
    std::string joined;
    for (const std::string_view line :
         support::split_lines(content.substr(0, 2 * max_detail_bytes)))
        joined.append(joined.empty() ? "" : " ").append(support::trim(line));
    return support::shorten(joined, max_detail_bytes);
}

/// The next piece of a model's prose, under a label and with a margin. `before` is the text so far.
std::string marked_as_prose(std::string_view text, std::string_view before = {}) {
    std::string marked = before.empty() && !text.empty() ? "The model's words, unchecked:\n" : "";
    bool at_line_start = before.empty() || before.ends_with('\n');
    for (const char letter : text) {
        marked.append(at_line_start ? "│ " : "").push_back(letter);
        at_line_start = letter == '\n';
    }
    return marked;
}

} // namespace

void event_view::show(const journal::event& event) {
    const json::object& fields = event.fields;
    const journal::tracked_call* call = calls_.read(fields);
    if (event.type == event_type::text_delta) {
        show_text(text_field(fields, "text"));
    } else if (event.type == event_type::assistant) {
        show_reply(fields);
    } else if (event.type == event_type::tool_start) {
        wait_for(fmt::format("running {}", text_field(fields, "tool")));
    } else if (event.type == event_type::tool_progress) {
        show_progress(text_field(fields, "tool"), text_field(fields, "text"));
    } else if (event.type == event_type::tool_result) {
        show_call(*call);
    } else if (event.type == event_type::prompt) {
        wait_for("thinking");
    } else if (event.type == event_type::approval_request) {
        wait_for("");
    } else if (event.type == event_type::result) {
        show_result(fields);
    } else if (event.type == event_type::note) {
        show_note(fields);
    } else {
        show_notice(event.type, fields);
    }
}

task<void> event_view::animate(std::stop_token stop) {
    constexpr std::array frames{"⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"};
    for (std::size_t frame = 0; screen_.is_live(); ++frame) {
        const bool goes_on = co_await async::sleep(std::chrono::milliseconds(100), stop);
        if (!goes_on)
            break;
        const auto waited =
            std::chrono::floor<std::chrono::seconds>(clock::now() - activity_start_);
        if (!activity_.empty())
            screen_.status(
                fmt::format("{} {} {}s", frames[frame % frames.size()], activity_, waited.count()));
    }
}

void event_view::show_text(std::string_view text) {
    if (std::exchange(reply_is_over_, false))
        streamed_.clear();
    if (streamed_.empty()) // Models often open with blank lines.
        text.remove_prefix(std::min(text.find_first_not_of("\r\n"), text.size()));
    if (options_.marks_prose)
        screen_.stream(marked_as_prose(text, streamed_));
    else
        screen_.stream(text);
    streamed_ += text;
}

void event_view::show_reply(const json::object& reply) {
    screen_.start_line();
    reply_is_over_ = true;
    if (!array_field(reply, "tool_calls").empty())
        wait_for("checking");
}

// Whole lines are a command's output, and stay on the screen. Other text replaces the last.
void event_view::show_progress(std::string_view tool, std::string_view text) {
    if (!text.ends_with('\n'))
        activity_ = fmt::format("{}: {}", tool, text);
    else if (screen_.is_live())
        for (const std::string_view line : support::split_lines(text))
            screen_.quote("  │ ", {style::dim, line});
}

void event_view::show_call(const journal::tracked_call& call) {
    const json::object& ruling = call.decision;
    const bool denied = call.is_denied();
    const bool failed = call.status() != call_status::ran;

    std::string verdict;
    if (!ruling.empty())
        verdict =
            fmt::format("  [{}: {}{}]", text_field(ruling, "risk"), text_field(ruling, "decision"),
                        text_field(ruling, "by") == "user" ? " by you" : "");
    screen_.line({!failed ? styled{style::green, "✓ "}
                          : styled{denied ? style::yellow : style::red, denied ? "⊘ " : "✗ "},
                  {style::bold, support::shorten(call.tool, max_summary_bytes)},
                  {style::plain, summary_of(object_field(ruling, "input"))},
                  {style::dim, verdict},
                  {denied ? style::yellow : style::red,
                   failed ? " " + first_lines_of(text_field(call.result, "content")) : ""}});
    wait_for("thinking");
}

void event_view::show_result(const json::object& result) {
    wait_for("");
    const std::string_view outcome = text_field(result, "outcome");
    const std::string_view text = text_field(result, "text");
    const json::object& refusal = object_field(result, "refusal");
    if (outcome == "answer" && options_.prints_output) {
        const json::value& output = result.at("output");
        screen_.put_json(support::to_pretty_json(output.is_null() ? json::value(text) : output));
    } else if (outcome == "answer") {
        if (!screen_.has_one_screen() || support::trim(text) != support::trim(streamed_))
            screen_.put_text(field_or(result, "unchecked", false) ? marked_as_prose(text)
                                                                  : std::string(text));
    } else if (outcome == "refusal") {
        screen_.line({{style::yellow, fmt::format("Refused by {}: ", text_field(refusal, "by"))},
                      {style::plain, text_field(refusal, "reason")}});
    } else if (outcome == "cancelled") {
        screen_.line({{style::yellow, "Cancelled."}});
    } else {
        std::string_view label = outcome == "limit" ? "Stopped: " : "Error: ";
        for (const std::string_view line : support::split_lines(text_field(result, "error")))
            screen_.line({{style::red, std::exchange(label, "  ")}, {style::plain, line}});
    }
}

void event_view::show_note(const json::object& note) {
    std::string label = fmt::format("{}: ", text_field(note, "plugin"));
    for (const std::string_view line : support::split_lines(text_field(note, "text")))
        screen_.line({{style::dim, std::exchange(label, "  ")}, {style::dim, line}});
}

void event_view::show_notice(event_type type, const json::object& fields) {
    const std::string reason = first_lines_of(text_field(fields, "reason"));
    if (type == event_type::context && field_or(fields, "sent_back", false))
        screen_.line({{style::yellow, fmt::format("↩ sent back by {}: ", text_field(fields, "by"))},
                      {style::plain, first_lines_of(text_field(fields, "text"))}});
    else if (type == event_type::hook_failed)
        screen_.line({{style::yellow,
                       fmt::format("! the {} hook of {} failed: {}", text_field(fields, "hook"),
                                   text_field(fields, "plugin"), reason)}});
    else if (type == event_type::model_retry)
        screen_.line({{style::yellow, "! trying the model again: "}, {style::plain, reason}});
    else if (type == event_type::model_fallback && text_field(fields, "to") == "none")
        screen_.line({{style::yellow, "! going on without a model: "}, {style::plain, reason}});
    else if (type == event_type::model_fallback)
        screen_.line({{style::yellow, "! going on with the next model: "}, {style::plain, reason}});
    else if (type == event_type::model_tool_calling)
        screen_.line({{style::yellow,
                       fmt::format("! turning to {} tool calls: ", text_field(fields, "mode"))},
                      {style::plain, reason}});
    else if (type == event_type::compaction)
        screen_.line({{style::dim, "history compacted: "}, {style::dim, reason}});
    if (type == event_type::model_retry || type == event_type::model_fallback ||
        type == event_type::model_tool_calling)
        streamed_.clear();
}

void event_view::wait_for(std::string activity) {
    activity_ = std::move(activity);
    activity_start_ = clock::now();
}

} // namespace belay::cli
