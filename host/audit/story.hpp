// A stored session, arranged for people. A journal may hold anything, so no field is trusted.
#pragma once

#include "journal/verify.hpp"
#include "model/spend.hpp"

namespace belay::audit {

/// The events of one tool call. Those that it never had are empty.
struct told_call {
    std::string tool;
    json::object proposed_input;
    json::object approval_request;
    json::object decision;
    json::object start;
    json::object result;

    /// As it was judged, or else as the model gave it.
    const json::object& input() const;
    bool is_denied() const;

    /// `ran`, `failed`, `unknown effect`, `denied` or `not run`; with no result, `pending` or
    /// `started`.
    std::string_view state() const;
};

/// One entry of the timeline: a call, or any other event that has something to tell.
struct moment {
    std::string time;
    std::string type; ///< The event's, or `call`.
    std::string title;
    std::string text;
    std::optional<told_call> call;
};

struct story {
    std::filesystem::path file;
    journal::contents stored;
    std::vector<moment> timeline;

    std::string id;
    std::string task;    ///< The first prompt, or else the first call.
    std::string outcome; ///< The last `result`'s; or `running`, `interrupted` or `calls`.
    json::object first_start;
    json::object last_result;
    model::tally spent;
    bool is_foreign = false; ///< Another agent's, which does not say what it spends.
    std::size_t calls = 0;
    std::size_t denials = 0;

    /// Fails if the file cannot be read, or is no journal. A damaged one is told as far as it goes.
    static result<story> read(const std::filesystem::path& file);

    /// What `list` and `show` print under --json.
    json::object summary() const;
};

/// A PreToolUse hook's answer, from a decision's `hooks`, in words.
std::string describe_answer(const json::object& answer);

/// "$0.012300", or "unknown".
std::string dollars(std::optional<double> cost);

/// "2030-01-02 03:04:05" and "03:04:05", from an event's time.
std::string date_and_time(std::string_view time);
std::string time_of_day(std::string_view time);

} // namespace belay::audit
