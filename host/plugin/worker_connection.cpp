#include "plugin/worker_connection.hpp"

#include "async/busy_wait.hpp"
#include "plugin/answer.hpp"
#include "support/text/text.hpp"

#include <cstring>

namespace belay::plugin {
namespace {

constexpr std::size_t max_logged_stderr_bytes = 65536;
constexpr std::size_t quoted_stderr_bytes = 300;

std::string message_in(const frame& received) {
    return support::valid_utf8(support::shorten(received.texts[0], max_message_bytes));
}

std::string describe(const process::child_end& end) {
    if (end.signalled)
        return fmt::format("its worker process died of signal {} ({})", end.number,
                           ::strsignal(end.number));
    return fmt::format("its worker process exited with code {}", end.number);
}

} // namespace

task<void> worker_connection::run(const process_options& command,
                                  const sandbox::boundaries& limits) {
    const process::child_pipes pipes{
        [this](std::stop_token stop) { return next_input(std::move(stop)); },
        [](std::stop_token) -> task<void> { co_return; },
        [this](process::child_output kind, const std::string& bytes) {
            kind == process::child_output::standard ? receive(bytes) : record_stderr(bytes);
        }};
    const result<process::child_end> end =
        co_await process::run_child(command, limits, pipes, killed_.get_token());

    std::string why = end ? describe(*end) : end.error().message;
    if (const std::string_view printed = support::trim(recent_stderr_); end && !printed.empty())
        why += support::valid_utf8(fmt::format(", after printing: {}", printed));
    if (is_alive() && !input_ended_)
        log_(log_level::warning, why);
    kill(why);
}

task<std::optional<worker_connection::reply>>
worker_connection::ask(frame sent, const progress_reader& on_progress, std::stop_token stop,
                       clock::time_point deadline) {
    if (exit_reason_)
        co_return reply(call_failure{*exit_reason_});
    waiting_call call{on_progress};
    sent.id = ++last_id_;
    waiting_.emplace(sent.id, &call);
    send(sent);

    co_await async::busy_wait(call.done, stop, deadline);
    const bool is_late = !call.given;
    if (is_late) {
        send({frame_type::cancel, sent.id});
        co_await call.done.wait(std::stop_token(), clock::now() + 2 * grace_period);
        if (!call.given || (!*call.given && call.given->error().abandoned))
            kill("its worker process was killed because another call in it did not end");
    }
    waiting_.erase(sent.id);
    co_return is_late ? std::nullopt : std::move(call.given);
}

void worker_connection::end_input() {
    input_ended_ = true;
    has_input_.raise();
}

void worker_connection::kill(const std::string& why) {
    if (exit_reason_)
        return;
    exit_reason_ = why;
    killed_.request_stop();
    for (const auto& [id, call] : waiting_) {
        if (!call->given)
            call->given = call_failure{why, true};
        call->done.raise();
    }
}

void worker_connection::send(const frame& sent) {
    append_frame(unsent_, sent);
    has_input_.raise();
}

task<std::string> worker_connection::next_input(std::stop_token stop) {
    if (unsent_.empty() && !input_ended_) {
        has_input_.lower();
        co_await has_input_.wait(stop);
    }
    co_return std::exchange(unsent_, {});
}

void worker_connection::receive(std::string_view bytes) {
    frames_.feed(bytes);
    while (is_alive()) {
        const auto next = frames_.next();
        if (!next)
            return kill("its worker process was killed: " + next.error().message);
        if (!*next)
            return;
        dispatch(**next);
    }
}

void worker_connection::dispatch(const frame& received) {
    if (received.type == frame_type::log)
        return log_(static_cast<log_level>(std::min(received.number, BELAY_LOG_ERROR)),
                    message_in(received));
    const auto found = waiting_.find(received.id);
    if (found == waiting_.end() || found->second->given)
        return;

    waiting_call& call = *found->second;
    if (received.type == frame_type::progress) {
        if (call.on_progress)
            call.on_progress(message_in(received));
        return;
    }
    if (received.type == frame_type::answered)
        call.given = std::string(received.texts[0]);
    else
        call.given = call_failure{message_in(received), (received.flags & frame_flag::cut_off) != 0,
                                  (received.flags & frame_flag::abandoned) != 0};
    recent_stderr_.clear(); // Output from before a completed call does not explain a later crash.
    call.done.raise();
}

void worker_connection::record_stderr(std::string_view text) {
    if (recent_stderr_.size() < quoted_stderr_bytes) // A crash report begins with its cause.
        recent_stderr_ += text.substr(0, quoted_stderr_bytes - recent_stderr_.size());
    if (stderr_bytes_ < max_logged_stderr_bytes)
        log_(log_level::info, support::shorten(text, max_message_bytes));
    stderr_bytes_ += text.size();
}

} // namespace belay::plugin
