#include "model/stream_parser.hpp"

#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <algorithm>

namespace belay::model {
namespace {

bool carries_error(const json::object& chunk) {
    // Ollama once streamed an error under the key "error parsing tool call".
    return std::ranges::any_of(chunk, [](const json::key_value_pair& field) {
        const json::value& value = field.value();
        return (field.key() == "error" || field.key().starts_with("error ")) &&
               (value.is_object() || (value.is_string() && value != ""));
    });
}

} // namespace

void stream_parser::feed(std::string_view bytes) {
    if (!begun_ && !support::trim(bytes).empty()) {
        begun_ = true;
        const char first = support::trim(bytes).front();
        if (first == '<' || (framing_ == framing::events && (first == '{' || first == '[')))
            framing_ = framing::whole;
    }
    received_ += bytes.size();
    if (ended())
        return;
    if (received_ > max_reply_bytes)
        problem_ = {fault::cause::rejected,
                    fmt::format("the reply is longer than {} MiB", max_reply_bytes >> 20)};
    else if (framing_ == framing::lines)
        feed_lines(bytes);
    else if (framing_ == framing::events)
        feed_events(bytes);
    else
        pending_.append(bytes);
}

result<draft, fault> stream_parser::finish() {
    if (const auto last = events_.finish())
        read_text(last->data, last->type == "error");
    if (framing_ == framing::whole && support::trim(pending_).starts_with('<'))
        return fault{fault::cause::wrong_route, "the server answered with a web page"};
    read_text(pending_);
    if (problem_)
        return *problem_;
    if (!close())
        return fault{fault::cause::transient, understood_ ? "the reply ended before it was complete"
                                                          : "the server sent no reply"};
    return std::move(draft_);
}

void stream_parser::feed_lines(std::string_view bytes) {
    for (auto end = bytes.find('\n'); end != bytes.npos; end = bytes.find('\n')) {
        read_text(pending_.append(bytes.substr(0, end)));
        pending_.clear();
        bytes.remove_prefix(end + 1);
    }
    pending_.append(bytes);
}

void stream_parser::feed_events(std::string_view bytes) {
    const auto events = events_.feed(bytes);
    if (!events) {
        problem_ = {fault::cause::rejected, events.error().message};
        return;
    }
    for (const support::sse_event& event : *events)
        if (event.type != "ping")
            read_text(event.data, event.type == "error");
}

void stream_parser::read_text(std::string_view text, bool is_error) {
    text = support::trim(text);
    if (ended() || text.empty())
        return;
    if (text == "[DONE]") {
        ended_ = true;
        return;
    }
    const auto chunk = support::parse_json_object(support::valid_utf8(std::string(text)));
    if (is_error || text.starts_with('[') || (chunk && carries_error(*chunk))) {
        problem_ = classify_error(200, text);
    } else if (!chunk) {
        problem_ = {fault::cause::transient,
                    fmt::format("a part of the reply is {}: {}", chunk.error().message, text)};
    } else {
        understood_ = true;
        read(*chunk);
    }
    if (draft_.calls.size() > max_reply_calls)
        problem_ = {fault::cause::rejected,
                    fmt::format("the reply has more than {} tool calls", max_reply_calls)};
}

void stream_parser::add_text(std::string_view text) {
    draft_.text.append(text);
    if (!text.empty() && listener_.on_text)
        listener_.on_text(text);
}

void stream_parser::show_thinking(std::string_view text) const {
    if (!text.empty() && listener_.on_thinking)
        listener_.on_thinking(text);
}

void stream_parser::add_arguments(draft_call& call, const json::value* fragment) {
    if (fragment && fragment->is_string())
        call.arguments.append(fragment->get_string());
    else if (fragment && !fragment->is_null())
        call.arguments.append(support::to_json_text(*fragment));
}

} // namespace belay::model
