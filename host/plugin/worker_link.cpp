#include "plugin/worker_link.hpp"

#include "plugin/answer.hpp"
#include "support/text/text.hpp"

#include <cstring>

namespace belay::plugin {
namespace {

constexpr std::size_t max_logged_print_bytes = 65536;
constexpr std::size_t quoted_print_bytes = 300;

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

task<void> worker_link::run(const process_options& command, const sandbox::boundaries& limits) {
    const process::child_pipes pipes{
        [this](std::stop_token stop) { return next_input(std::move(stop)); },
        [](std::stop_token) -> task<void> { co_return; },
        [this](process::child_output kind, const std::string& bytes) {
            kind == process::child_output::standard ? receive(bytes) : note_print(bytes);
        }};
    const result<process::child_end> end =
        co_await process::run_child(command, limits, pipes, killed_.get_token());

    std::string why = end ? describe(*end) : end.error().message;
    if (const std::string_view said = support::trim(last_print_); end && !said.empty())
        why += support::valid_utf8(fmt::format(", after printing: {}", said));
    if (is_alive() && !input_ended_)
        log_(log_level::warning, why);
    kill(why);
}

task<std::optional<worker_link::reply>> worker_link::ask(frame question,
                                                         const progress_reader& on_progress,
                                                         std::stop_token stop,
                                                         clock::time_point deadline) {
    if (death_)
        co_return reply(call_failure{*death_});
    waiting_call call{on_progress};
    question.id = ++last_id_;
    waiting_.emplace(question.id, &call);
    send(question);

    co_await call.done.wait(stop, deadline);
    const bool is_late = !call.given;
    if (is_late) {
        send({frame_type::cancel, question.id});
        co_await call.done.wait(std::stop_token(), clock::now() + 2 * grace_period);
        if (!call.given || (!*call.given && call.given->error().abandoned))
            kill("its worker process was killed, as another call in it would not end");
    }
    waiting_.erase(question.id);
    co_return is_late ? std::nullopt : std::move(call.given);
}

void worker_link::end_input() {
    input_ended_ = true;
    has_input_.raise();
}

void worker_link::kill(const std::string& why) {
    if (death_)
        return;
    death_ = why;
    killed_.request_stop();
    for (const auto& [id, call] : waiting_) {
        if (!call->given)
            call->given = call_failure{why, true};
        call->done.raise();
    }
}

void worker_link::send(const frame& sent) {
    append_frame(unsent_, sent);
    has_input_.raise();
}

task<std::string> worker_link::next_input(std::stop_token stop) {
    if (unsent_.empty() && !input_ended_) {
        has_input_.lower();
        co_await has_input_.wait(stop);
    }
    co_return std::exchange(unsent_, {});
}

void worker_link::receive(std::string_view bytes) {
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

void worker_link::dispatch(const frame& received) {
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
    last_print_.clear(); // It had no bearing on a later death.
    call.done.raise();
}

void worker_link::note_print(std::string_view text) {
    if (last_print_.size() < quoted_print_bytes) // A crash report begins with its cause.
        last_print_ += text.substr(0, quoted_print_bytes - last_print_.size());
    if (printed_bytes_ < max_logged_print_bytes)
        log_(log_level::info, support::shorten(text, max_message_bytes));
    printed_bytes_ += text.size();
}

} // namespace belay::plugin
