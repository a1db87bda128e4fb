#include "http_body.hpp"

#include "support/json/json_text.hpp"
#include "support/text/ascii.hpp"
#include "support/text/text.hpp"

namespace belay::mcp {
namespace {

std::string_view advice_on(int status) {
    if (status == 401 || status == 403)
        return " (check the credentials in `headers`; there is no OAuth login)";
    if (status == 404 || status == 405)
        return " (`url` must be a Streamable HTTP endpoint, which often ends in /mcp)";
    return status / 100 == 3 ? " (redirects are not followed: give the final `url`)" : "";
}

} // namespace

void http_body::begin(std::string_view head) {
    if (auto parsed = support::parse_json_object(head))
        head_ = std::move(*parsed);
    has_events_ = support::lower_case(header("content-type")).starts_with("text/event-stream");
}

result<std::vector<json::object>> http_body::feed(std::string_view bytes) {
    std::vector<json::object> messages;
    if (!has_events_) {
        text_ += bytes;
        if (text_.size() > max_message_bytes)
            return fail("the server sent a reply of more than {} MiB", max_message_bytes >> 20);
        return messages;
    }
    const auto events = events_.feed(bytes);
    is_too_long_ = !events;
    if (!events)
        return events.error();
    for (const support::sse_event& event : *events)
        for (json::object& message : messages_in(event.data))
            messages.push_back(std::move(message));
    return messages;
}

std::vector<json::object> http_body::finish() {
    if (!has_events_)
        return messages_in(support::without_bom(text_));
    // On a copy: an event that was cut must not count as received when the stream is resumed.
    const auto last = support::sse_parser(events_).finish();
    return messages_in(last ? last->data : "");
}

std::string_view http_body::header(std::string_view lower_case_name) const {
    return text_field(object_field(head_, "headers"), lower_case_name);
}

bool http_body::is_response_to(const json::value& id, const json::object& message) const {
    if (status() == 401 || status() == 403) // The status says more than the body can.
        return false;
    const json::value& given = any_field(message, "id");
    if (any_field(message, "error").is_object())
        return given == id || given.is_null() || !is_success();
    return given == id && is_success();
}

rpc_failure http_body::unanswered() const {
    const std::string_view text = support::trim(text_);
    const std::string said = text.empty() ? "" : fmt::format(": {}", text);
    if (is_success())
        return {rpc_failure::kind::lost,
                "the server's reply ended with no JSON-RPC response" + said};
    return {status() < 500 ? rpc_failure::kind::not_run : rpc_failure::kind::lost,
            fmt::format("the server answered HTTP {}{}{}", status(), advice_on(status()), said)};
}

} // namespace belay::mcp
