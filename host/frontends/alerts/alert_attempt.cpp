#include "frontends/alerts/alert_attempt.hpp"

#include "support/json/fields.hpp"
#include "support/text/text.hpp"

namespace belay::frontends {

void alert_attempt::observe(const journal::event& event) {
    if (event.type == event_type::hook_failed) {
        if (text_field(event.fields, "hook") == "UserPromptSubmit" &&
            !flag_field(event.fields, "ignored"))
            prompt_hook_failed = true;
    } else if (event.type == event_type::hook_calls || event.type == event_type::assistant) {
        is_in_grouping_calls =
            event.type == event_type::hook_calls && text_field(event.fields, "by") == grouped_by;
    } else if (event.type == event_type::tool_result) {
        // What triage has just read cannot be read any more, so an outage has begun.
        if (is_in_grouping_calls && text_field(event.fields, "status") == "failed")
            hook_call_failure = support::shorten(text_field(event.fields, "content"), 500);
    }
}

std::optional<std::string> alert_attempt::failure_in(const gate::ending& end) const {
    if (end.outcome == gate::turn_outcome::error)
        return end.error;
    if (end.refusal && prompt_hook_failed)
        return fmt::format("{}: {}", end.refusal->by, end.refusal->reason);
    return end.outcome == gate::turn_outcome::answer ? hook_call_failure : std::nullopt;
}

store::alert_outcome alert_attempt::outcome_after(const json::object& result) const {
    using enum store::alert_outcome;
    const std::string_view told = text_field(result, "outcome");
    if (told == "answer")
        return triage_failed || hook_call_failure ? failed : answered;
    return told == "error" || told == "limit" || hit_cap || prompt_hook_failed ? failed : closed;
}

std::chrono::seconds alert_attempt::delay() const {
    // One that could not start, as when another server holds the session, does not count.
    return std::chrono::seconds(counts ? 1 << std::min(alert.attempts, max_attempts) : 2);
}

std::string alert_attempt::describe_retry(std::string_view why) const {
    return fmt::format("attempt {} of {} failed, and the next is due in {} s: {}", alert.attempts,
                       max_attempts, delay().count(), why);
}

} // namespace belay::frontends
