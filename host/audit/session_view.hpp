// A stored session, arranged for display. A journal can contain anything, so no field is trusted.
#pragma once

#include "journal/call_tracker.hpp"
#include "journal/verify.hpp"
#include "model/spend.hpp"
#include "store/stored_journal.hpp"

namespace belay::audit {

/// `ran`, `failed`, `unknown effect`, `denied` or `not run`; with no result, `pending` or
/// `started`.
std::string_view state_of(const journal::tracked_call& call);

/// A call, or any other event that is worth showing.
struct timeline_item {
    std::string time;
    event_type type = event_type::unknown; ///< For a call, that of its first event.
    std::string title;
    std::string text;
    std::optional<journal::tracked_call> call;
};

struct session_view {
    std::string location;
    journal::contents stored;
    std::vector<timeline_item> timeline;

    std::string id;
    std::string task;    ///< The first prompt, or else the first call.
    std::string outcome; ///< The last `result`'s; or `running`, `interrupted` or `calls`.
    json::object first_start;
    json::object last_result;
    model::usage_totals spent;
    bool is_foreign = false; ///< Another agent's session, whose usage is unknown.
    std::size_t calls = 0;
    std::size_t denials = 0;

    /// Fails if the file cannot be read, or is not a journal. A damaged one is read as far as
    /// possible.
    static result<session_view> read(const store::stored_journal& source);

    /// What `list` and `show` print under --json.
    json::object summary() const;
};

/// A PreToolUse hook's answer, from a decision's `hooks`, in words.
std::string describe_answer(const json::object& answer);

/// Who made a decision: "policy", "user", or with a token's name "user dana".
std::string decider_of(const json::object& event);

/// "$0.012300", or "unknown".
std::string dollars(std::optional<double> cost);

/// "2030-01-02 03:04:05" and "03:04:05", from an event's time.
std::string date_and_time(std::string_view time);
std::string time_of_day(std::string_view time);

} // namespace belay::audit
