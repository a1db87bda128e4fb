#include "cli/terminal/piped_input.hpp"

#include "async/read_some.hpp"
#include "support/json/fields.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"
#include "support/wire/mcp_wire.hpp"

#include <unistd.h>

namespace belay::cli {
namespace {

constexpr std::size_t max_message_bytes = std::size_t{16} << 20;

} // namespace

task<std::optional<std::string>> piped_input::take(std::stop_token stop) {
    if (!std::exchange(has_started_, true))
        reading_.spawn(read_to_end());
    while (queue_.empty() && !has_ended_ && !stop.stop_requested())
        co_await wait_for_input(stop);
    if (queue_.empty() || stop.stop_requested())
        co_return std::nullopt;
    taken_ = std::move(queue_.front());
    queue_.pop_front();
    co_return taken_.text;
}

gate::approver piped_input::approver(const journal::secret_mask& secrets) {
    return [this, &secrets](const gate::approval_request& request, std::stop_token stop) {
        screen_.put_json(support::to_json_text(
            json::object{{"type", "approval_preview"},
                         {"call_id", request.call_id},
                         {"preview", secrets.without_credentials(request.preview)}}));
        return await_approval(request.call_id, std::move(stop));
    };
}

task<void> piped_input::close() {
    closing_.request_stop();
    co_await reading_.join();
}

task<void> piped_input::read_to_end() {
    mcp::line_splitter splitter(max_message_bytes);
    while (!has_ended_) {
        const std::string bytes = co_await async::read_some(STDIN_FILENO, closing_.get_token());
        has_ended_ = bytes.empty();
        if (closing_.stop_requested())
            co_return;
        for (const auto& line : has_ended_ ? splitter.finish() : splitter.feed(bytes)) {
            const result<void> accepted =
                line ? accept(*line) : fail("the line is over {} MiB", max_message_bytes >> 20);
            if (!accepted)
                screen_.put_json(support::to_json_text(
                    json::object{{"type", "input_error"}, {"message", accepted.error().message}}));
        }
        input_arrived_.raise();
    }
}

result<void> piped_input::accept(std::string_view line) {
    const std::string_view trimmed = support::trim(support::without_bom(line));
    if (!trimmed.starts_with('{')) {
        queue_.push_back({support::valid_utf8(std::string(line))});
        return {};
    }
    const result<json::object> message = support::parse_json_object(trimmed);
    return message ? accept_message(*message) : message.error();
}

result<void> piped_input::accept_message(const json::object& message) {
    const std::string_view type = text_field(message, "type");
    if (type == "prompt") {
        const std::string_view text = text_field(message, "text");
        if (support::trim(text).empty())
            return fail(R"(a prompt needs a "text" that is not empty)");
        queue_.push_back({std::string(text), true, next_cancel_.get_token()});
    } else if (type == "cancel") {
        std::exchange(next_cancel_, std::stop_source()).request_stop();
    } else if (type == "approval") {
        return accept_approval(message);
    } else {
        return fail(R"("type" must be "prompt", "approval" or "cancel")");
    }
    return {};
}

result<void> piped_input::accept_approval(const json::object& message) {
    using enum gate::approval::answer;
    const json::value& approve = any_field(message, "approve");
    if (!approve.is_bool())
        return fail(R"(an approval needs "approve": true or false)");
    if (!approval_ || approval_->answer || approval_->call_id != text_field(message, "call_id"))
        return fail(R"(no call with this "call_id" is waiting for approval)");
    if (approve.get_bool())
        approval_->answer =
            gate::approval{flag_field(message, "for_session") ? yes_for_session : yes};
    else
        approval_->answer = gate::approval{no, std::string(text_field(message, "message"))};
    return {};
}

task<gate::approval> piped_input::await_approval(std::string call_id, std::stop_token stop) {
    approval_ = open_approval{std::move(call_id)};
    // A script that sends plain lines will not answer, and must not be kept waiting.
    while (took_message() && !approval_->answer && !has_ended_ && !stop.stop_requested())
        co_await wait_for_input(stop);
    const std::optional<gate::approval> answer = std::exchange(approval_, std::nullopt)->answer;
    if (!answer || stop.stop_requested())
        co_return gate::approval();
    co_return *answer;
}

task<void> piped_input::wait_for_input(std::stop_token stop) {
    input_arrived_.lower();
    co_await input_arrived_.wait(std::move(stop));
}

} // namespace belay::cli
