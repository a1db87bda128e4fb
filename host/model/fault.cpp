#include "model/fault.hpp"

#include "support/json/fields.hpp"
#include "support/json/json_text.hpp"
#include "support/text/ascii.hpp"
#include "support/text/text.hpp"
#include "support/wire/retry_after.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace belay::model {
namespace {

using cause = fault::cause;

/// A body that holds both phrases, in any case, has this cause. The first match wins.
struct wording {
    cause kind;
    std::string_view phrase;
    std::string_view also = {};
};

constexpr std::array wordings{
    wording{cause::unparsable_call, "error parsing tool call"}, // It goes on to quote the model.
    wording{cause::overflow, "prompt is too long"},
    wording{cause::overflow, "input is too long"},
    wording{cause::overflow, "prompt too long"},
    wording{cause::overflow, "request_too_large"},
    wording{cause::overflow, "contextwindowexceeded"},
    wording{cause::overflow, "context_length_exceeded"},
    wording{cause::overflow, "exceed_context_size"},
    wording{cause::overflow, "maximum context length"},
    wording{cause::overflow, "maximum model length"},
    wording{cause::overflow, "maximum prompt length"},
    wording{cause::overflow, "context length", "exceed"},
    wording{cause::overflow, "context window", "exceed"},
    wording{cause::overflow, "context size", "exceed"},
    wording{cause::overflow, "context limit", "exceed"},
    wording{cause::overflow, "input token count", "exceed"},
    wording{cause::overflow, "context length", "longer than"},
    wording{cause::overflow, "context length", "greater than"},
    wording{cause::overflow, "context length is only"},
    wording{cause::overflow, "maximum context limit"},
    wording{cause::overflow, "`inputs` tokens + `max_new_tokens`"},
    wording{cause::overflow, "`inputs` must have less than"},
    wording{cause::overflow, "input tokens exceed the configured limit"},
    wording{cause::overflow, "prompt tokens", "exceed model maximum"},
    wording{cause::overflow, "reduce the length of the messages"},
    wording{cause::overflow, "current length is", "while limit is"},
    wording{cause::needs_responses_api, "use /v1/responses"},
    wording{cause::needs_responses_api, "only supported in v1/responses"},
    wording{cause::needs_responses_api, "use the responses api"},
    wording{cause::no_reasoning, "encrypted content is not supported"},
    wording{cause::no_credit, "insufficient_quota"},
    wording{cause::no_credit, "budget_exceeded"},
    wording{cause::no_credit, "budget has been exceeded"},
    wording{cause::no_credit, "crossed budget"},
    wording{cause::no_credit, "credit balance"},
    wording{cause::bad_key, "authentication_error"},
    wording{cause::bad_key, "invalid_api_key"},
    wording{cause::bad_key, "api key not valid"},
    wording{cause::bad_key, "no connected db"}, // LiteLLM, for any key but its master key.
    wording{cause::no_tools, "does not support tools"},
    wording{cause::no_tools, "--enable-auto-tool-choice"},
    wording{cause::no_tools, "--jinja"},
    wording{cause::no_tools, "no endpoints found that support tool"},
    wording{cause::stale_reasoning, "signature", "thinking"},
    wording{cause::stale_reasoning, "thinking", "cannot be modified"},
    wording{cause::stale_reasoning, "invalid_encrypted_content"},
    wording{cause::stale_reasoning, "item with id 'rs_"},
    wording{cause::stale_reasoning, "of type 'reasoning' was provided without"},
    wording{cause::unknown_model, "model_not_found"},
    wording{cause::unknown_model, "invalid model name"},
    wording{cause::unknown_model, "model '", "' not found"},
    wording{cause::transient, "overloaded_error"},
    wording{cause::transient, "rate_limit"},
};

bool holds(std::string_view text, std::string_view part) {
    return text.find(part) != text.npos;
}

cause cause_of(std::int64_t status, std::string_view said) {
    const std::string body = support::lower_case(said);
    for (const auto& [kind, phrase, also] : wordings)
        if (holds(body, phrase) && holds(body, also))
            return kind;
    switch (status) {
    case 200:
        return holds(body, "invalid_request") ? cause::rejected : cause::transient;
    case 401:
    case 403:
        return cause::bad_key;
    case 402:
        return cause::no_credit;
    case 404:
        return holds(body, "model") ? cause::unknown_model : cause::wrong_route;
    case 408:
    case 409:
    case 429:
        return cause::transient;
    case 413:
        return cause::overflow;
    default:
        if (status < 400 || status == 405)
            return cause::wrong_route;
        return status >= 500 ? cause::transient : cause::rejected;
    }
}

/// The error object, without the array or `error` key that servers wrap it in.
json::object error_in(std::string_view body) {
    auto parsed = support::parse_json(body);
    if (!parsed)
        return {};
    const json::array* list = parsed->if_array();
    const json::object* outer = (list && !list->empty() ? list->front() : *parsed).if_object();
    if (!outer)
        return {};
    const json::object& inner = object_field(*outer, "error");
    return inner.empty() ? *outer : inner;
}

std::optional<seconds> requested_wait(const header_map& headers) {
    if (const auto milliseconds = leading_number(header(headers, "retry-after-ms")))
        return seconds(*milliseconds / 1000);
    return support::parse_retry_after(header(headers, "retry-after"));
}

} // namespace

fault classify_error(int status, std::string_view body, const header_map& headers) {
    const json::object error = error_in(body);
    std::string_view said = support::trim(body);
    for (const std::string_view key : {"detail", "error", "message"})
        if (!text_field(error, key).empty())
            said = text_field(error, key);

    // Inside a stream, the error's own code stands for the status.
    const auto code =
        count_field(error, "code",
                    static_cast<std::int64_t>(
                        std::min(leading_number(text_field(error, "code")).value_or(0), 999.0)));
    const bool coded = status == 200 && code >= 400 && code < 600;

    fault problem{.kind = cause_of(coded ? code : status, body),
                  .message = status == 200 ? fmt::format("the reply carried an error: {}", said)
                                           : fmt::format("HTTP {}: {}", status, said),
                  .retry_after = requested_wait(headers)};
    const std::string advice = header(headers, "x-should-retry");
    if (advice == "true" && problem.kind == cause::rejected)
        problem.kind = cause::transient;
    else if (advice == "false" && problem.kind == cause::transient)
        problem.kind = cause::rejected;
    return problem;
}

std::optional<seconds> retry_delay(const fault& problem, int attempt, double jitter) {
    constexpr seconds first_backoff{0.5};
    constexpr seconds longest_backoff{8};
    constexpr seconds longest_wait{60};
    if (problem.kind != cause::transient && problem.kind != cause::unreachable &&
        problem.kind != cause::unparsable_call)
        return std::nullopt;
    if (problem.retry_after)
        return *problem.retry_after <= longest_wait
                   ? std::optional(*problem.retry_after + first_backoff * jitter / 4)
                   : std::nullopt;
    return std::min(first_backoff * std::exp2(attempt - 1), longest_backoff) * (1 - jitter / 4);
}

} // namespace belay::model
