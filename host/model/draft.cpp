#include "model/draft.hpp"

#include "model/call_markup.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <algorithm>

namespace belay::model {
namespace {

constexpr std::string_view cut_short_reply =
    "Your reply was cut short at the length limit, so it was not used and no tool ran. Reply "
    "again, more briefly, or do the work in smaller calls.";
constexpr std::string_view call_as_text =
    "You wrote a tool call as text, so it was not run. Make it as a real tool call, or give your "
    "answer without it.";

struct arguments {
    json::object input;
    std::string problem;
    bool unfinished = false;
};

/// Reads one object. Servers also send nothing, `{}` before the real one, the same one twice, or
/// the object in quotes.
arguments read_arguments(std::string_view text) {
    if (support::trim(text).starts_with('"'))
        if (const auto quoted = support::parse_json(text))
            if (auto inner = support::parse_json_object(quoted->get_string()))
                return {.input = std::move(*inner)};
    json::parse_options options;
    options.max_depth = support::max_json_depth;
    json::stream_parser parser({}, options);
    json::object input;
    for (text = support::trim(text); !text.empty() && text != "null"; parser.reset()) {
        if (!text.starts_with('{'))
            return {.problem = "are not one JSON object"};
        json::error_code error;
        const std::size_t length = parser.write_some(text, error);
        if (error)
            return {.problem = fmt::format("are not valid JSON ({})", error.message())};
        if (!parser.done())
            return {.problem = "are not valid JSON (they end too soon)", .unfinished = true};
        json::value next = parser.release();
        if (!input.empty() && next.get_object() != input)
            return {.problem = "are several different objects; make one call for each"};
        input = std::move(next.get_object());
        text = support::trim(text.substr(length));
    }
    return {.input = std::move(input)};
}

/// Servers leave parts of the chat template on a tool's name: a namespace before it, and a special
/// token or the call's number after it.
std::string offered_name(const std::string& sent, std::span<const tool_offer> tools) {
    std::string_view name = support::trim(std::string_view(sent).substr(0, sent.find("<|")));
    if (const auto last = name.find_last_not_of("0123456789");
        last != name.npos && name[last] == ':')
        name = name.substr(0, last);
    for (const std::string_view space : {"functions", "tools", "default_api"})
        if (name.starts_with(space) && name.find_first_of(".:/") == space.size())
            name.remove_prefix(space.size() + 1);
    return std::ranges::count(tools, name, &tool_offer::name) != 0 ? std::string(name) : sent;
}

std::vector<tool_call> read_calls(const std::vector<draft_call>& sent,
                                  const conversation& history) {
    constexpr std::size_t quoted_bytes = 1000;
    std::vector<tool_call> calls;
    const auto is_taken = [&](const std::string& id) {
        return id.empty() || history.has_call(id) ||
               std::ranges::find(calls, id, &tool_call::id) != calls.end();
    };
    bool ends_unfinished = false;
    for (const draft_call& raw : sent) {
        arguments read = read_arguments(raw.arguments);
        tool_call call{raw.id, offered_name(raw.name, history.prefix().tools),
                       std::move(read.input), raw.defect};
        for (auto number = history.call_count() + calls.size() + 1; is_taken(call.id); ++number)
            call.id = fmt::format("call_{}", number);
        if (!read.problem.empty())
            call.defect = fmt::format("The arguments {}: {}", read.problem,
                                      support::shorten(raw.arguments, quoted_bytes));
        ends_unfinished = read.unfinished;
        calls.push_back(std::move(call));
    }
    // A proxy reports an upstream that died in mid-call as a normal end.
    for (tool_call& call : calls)
        if (ends_unfinished && call.defect.empty())
            call.defect = "This call was not run, as the reply was cut short in a later call. "
                          "Make it again.";
    return calls;
}

json::object describe(const tool_call& call, json::object opaque) {
    json::object fields{{"id", call.id}, {"name", call.name}, {"input", call.input}};
    if (!call.defect.empty())
        fields["defect"] = call.defect;
    if (!opaque.empty())
        fields["opaque"] = std::move(opaque);
    return fields;
}

} // namespace

std::string correction_for(const draft& sent, const request_prefix& prefix,
                           std::int64_t output_limit) {
    if (sent.refusal)
        return {};
    // Some servers report a call that the limit cut as finished.
    const bool at_limit = output_limit > 0 && sent.used && sent.used->output_tokens >= output_limit;
    if (sent.cut_short || (at_limit && !sent.calls.empty()))
        return std::string(cut_short_reply);
    if (!sent.calls.empty() || !sent.correction.empty())
        return sent.correction;
    if (support::trim(sent.text).empty())
        return "Your reply was empty. Call a tool, or give your answer.";
    if (!sent.is_declared_answer && has_call_markup(sent.text, prefix.tools))
        return std::string(call_as_text);
    return {};
}

std::string_view native_calling_failure(const reply& parsed, const conversation& history) {
    if (!parsed.tool_calls.empty() || parsed.refusal)
        return {};
    if (has_call_markup(parsed.text, history.prefix().tools))
        return "the model wrote a tool call as text";
    // Once the session has a call, the model may well be describing it.
    if (history.call_count() == 0 && announces_call(parsed.text, history.prefix().tools))
        return "the model announced a tool call, and only wrote it out";
    // An answer in JSON is accepted in place of the call, and a long call may have been cut off.
    const bool is_prose = parsed.correction == cut_short_reply
                              ? !support::trim(parsed.text).empty()
                              : !support::parse_json(support::trim(parsed.text));
    return history.call_required() && is_prose ? "the model called no tool, and the task needs one"
                                               : "";
}

finished_reply finish_reply(draft sent, const conversation& history) {
    if (sent.refusal || !sent.correction.empty()) {
        sent.calls.clear();
        sent.opaque.clear();
    }
    finished_reply finished{.parsed = {std::move(sent.text), read_calls(sent.calls, history),
                                       std::move(sent.correction), std::move(sent.refusal)},
                            .filled_context = sent.filled_context};
    const reply& parsed = finished.parsed;

    finished.content["text"] = parsed.text;
    json::array& calls = finished.content["tool_calls"].emplace_array();
    for (std::size_t index = 0; index < parsed.tool_calls.size(); ++index)
        calls.emplace_back(describe(parsed.tool_calls[index], std::move(sent.calls[index].opaque)));
    if (!parsed.correction.empty())
        finished.content["correction"] = parsed.correction;
    if (parsed.refusal)
        finished.content["refusal"] = *parsed.refusal;
    if (!sent.opaque.empty())
        finished.content["opaque"] = std::move(sent.opaque);

    finished.charge["usage"] = sent.used.value_or(usage()).to_json();
    finished.charge["cost_usd"] = json::value_from(sent.cost_usd);
    if (!sent.request_id.empty())
        finished.charge["request_id"] = sent.request_id;
    return finished;
}

} // namespace belay::model
