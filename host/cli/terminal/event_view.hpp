// Renders a session's events in the terminal.
#pragma once

#include "async/task.hpp"
#include "cli/terminal/console.hpp"
#include "journal/call_tracker.hpp"
#include "journal/event_stream.hpp"

namespace belay::cli {

class event_view {
public:
    struct options {
        bool marks_prose;   ///< The model's text is quoted, so that it cannot pass for a checked
                            ///< answer.
        bool prints_output; ///< An answer is shown as JSON.
    };

    event_view(console& screen, options chosen) : screen_(screen), options_(chosen) {}

    void show(const journal::event& event);

    /// Shows a spinner until it is stopped.
    task<void> animate(std::stop_token stop);

private:
    void show_text(std::string_view text);
    void show_reply(const json::object& reply);
    void show_progress(std::string_view tool, std::string_view text);
    void show_call(const journal::tracked_call& call);
    void show_result(const json::object& result);
    void show_note(const json::object& note);
    void show_notice(event_type type, const json::object& fields);
    void wait_for(std::string activity);

    console& screen_;
    options options_;
    journal::call_tracker calls_;
    std::string streamed_; // Of the latest reply.
    bool reply_is_over_ = false;
    std::string activity_;
    clock::time_point activity_start_;
};

} // namespace belay::cli
