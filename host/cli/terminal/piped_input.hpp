// The standard input of `chat --json` when an application is at the other end.
#pragma once

#include "async/waiting.hpp"
#include "cli/terminal/console.hpp"
#include "gate/gate.hpp"

#include <deque>

namespace belay::cli {

/// A line that begins with `{` is a message: a prompt, an approval or a cancel. Any other line is
/// what a person would have typed. Await `close` before it is destroyed.
class piped_input {
public:
    piped_input(console& screen, const executor& loop) : screen_(screen), reading_(loop) {}

    /// The next prompt or typed line. None at the end of the input, and after a stop.
    task<std::optional<std::string>> take(std::stop_token stop);

    /// Whether the last result of `take` was a JSON message, not a plain line.
    bool took_message() const { return taken_.is_message; }

    /// Stopped by a `cancel` that came after the last prompt that was taken.
    std::stop_token cancel_token() const { return taken_.cancel; }

    /// It prints the tool's preview, with its credentials masked, and waits for an answer.
    gate::approver approver(const journal::secret_mask& secrets);

    task<void> close();

private:
    struct queued_prompt {
        std::string text;
        bool is_message = false;
        std::stop_token cancel;
    };

    struct open_approval {
        std::string call_id;
        std::optional<gate::approval> answer;
    };

    task<void> read_to_end();
    result<void> accept(std::string_view line);
    result<void> accept_message(const json::object& message);
    result<void> accept_approval(const json::object& message);
    task<gate::approval> await_approval(std::string call_id, std::stop_token stop);
    task<void> wait_for_input(std::stop_token stop);

    console& screen_;
    async::task_group reading_;
    std::stop_source closing_;
    std::stop_source next_cancel_;
    async::flag input_arrived_;
    bool has_started_ = false;
    bool has_ended_ = false;
    std::deque<queued_prompt> queue_;
    queued_prompt taken_;
    std::optional<open_approval> approval_;
};

} // namespace belay::cli
