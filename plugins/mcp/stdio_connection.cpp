// A server as a child process. One thread reads all that it prints, and hands out the responses.
#include "connection.hpp"

#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <thread>

namespace belay::mcp {
namespace {

constexpr std::chrono::milliseconds ping_timeout{500};
constexpr std::chrono::milliseconds time_to_exit{1000};
constexpr std::size_t max_log_line_bytes = std::size_t{64} << 10;
constexpr std::size_t max_stray_lines = 10'000;
constexpr std::size_t kept_lines = 10;
constexpr std::size_t kept_line_bytes = 300;

std::string describe_exit(std::string_view end) {
    const auto status = support::parse_json_object(end);
    if (status && status->contains("signal"))
        return fmt::format("the server was killed by signal {}", field_or(*status, "signal", 0));
    return fmt::format("the server exited with status {}",
                       status ? field_or(*status, "exit_code", 0) : 0);
}

class stdio_connection : public connection {
public:
    stdio_connection(const services& host, const settings& server)
        : host_(host), server_(server), child_(open_process(host, server.process)) {}

    ~stdio_connection() override {
        child_.end_input();
        std::unique_lock lock(mutex_);
        changed_.wait_for(lock, time_to_exit, [this] { return ended_ || is_hung_; });
        child_.close();
    }

    void notify(const json::object& message, const request_options&) override { send(message); }

    bool is_healthy(const std::stop_token& stop) override {
        std::unique_lock lock(mutex_);
        if (ping_sent_at_ && !ended_) {
            const auto deadline = *ping_sent_at_ + ping_timeout;
            is_hung_ = is_hung_ || !changed_.wait_until(lock, stop, deadline, [this] {
                return !ping_sent_at_ || ended_;
            });
        }
        return !ended_ && !is_hung_;
    }

private:
    struct waiting_request {
        const json::value& id;
        const request_options& options;
        std::optional<rpc_result> outcome{};
        bool saw_stray_line = false;
    };

    rpc_result exchange(const json::object& request, const request_options& options) override {
        const std::string line = support::to_json_text(request) + '\n';
        std::unique_lock lock(mutex_);
        if (ended_)
            return rpc_failure{rpc_failure::kind::not_run, with_last_lines(*ended_)};
        const auto mine = waiting_.insert(waiting_.end(), {request.at("id"), options});
        child_.write(line);
        changed_.wait_until(lock, options.stop, options.deadline,
                            [&] { return mine->outcome || ended_; });
        waiting_request done = std::move(*mine);
        waiting_.erase(mine);

        if (done.outcome)
            return std::move(*done.outcome);
        if (ended_)
            return rpc_failure{rpc_failure::kind::lost, with_last_lines(*ended_)};
        if (text_field(request, "method") == "tools/call")
            cancel_and_ping(done);
        return rpc_failure{rpc_failure::kind::abandoned,
                           with_last_lines("the server did not answer in time")};
    }

    /// Cancels the call and pings the server. If it answers, it keeps running with its state. The
    /// caller must hold the lock.
    void cancel_and_ping(const waiting_request& call) {
        send(cancellation(call.id));
        send(next_request(revision == modern_revision ? "server/discover" : "ping", {}));
        ping_sent_at_ = ping_sent_at_.value_or(clock::now());
        is_hung_ = is_hung_ || call.saw_stray_line; // That may have been its answer.
    }

    void send(const json::object& message) const {
        child_.write(support::to_json_text(message) + '\n');
    }

    std::string with_last_lines(const std::string& problem) const {
        if (last_lines_.empty())
            return problem;
        return fmt::format("{}. It last printed:\n  {}", problem, fmt::join(last_lines_, "\n  "));
    }

    // The rest runs on the reader's thread, and all but `read_to_end` with the lock.

    void read_to_end() {
        line_splitter output(max_message_bytes);
        line_splitter errors(max_log_line_bytes);
        while (!ended_) {
            const auto [kind, bytes] = child_.read();
            const std::scoped_lock lock(mutex_);
            if (kind == stream::part::data) {
                read_output(output.feed(bytes));
            } else if (kind == stream::part::standard_error) {
                read_errors(errors.feed(bytes));
            } else {
                read_output(output.finish());
                read_errors(errors.finish());
                ended_ = kind == stream::part::end ? describe_exit(bytes) : bytes;
            }
            changed_.notify_all();
        }
        child_.close();
    }

    void read_errors(const std::vector<line_splitter::line>& lines) {
        for (const line_splitter::line& line : lines)
            log(line.value_or("[a very long line]"));
    }

    void read_output(const std::vector<line_splitter::line>& lines) {
        for (const line_splitter::line& line : lines) {
            if (!line)
                ended_ = fmt::format("the server sent a line of more than {} MiB",
                                     max_message_bytes >> 20);
            if (ended_)
                return;
            std::vector<json::object> messages = messages_in(*line);
            if (messages.empty())
                read_stray(*line);
            for (json::object& message : messages)
                read_message(std::move(message));
        }
    }

    /// Many servers print a banner or a log line where they should not, and work all the same.
    void read_stray(const std::string& line) {
        log(line);
        for (waiting_request& request : waiting_)
            request.saw_stray_line = true;
        if (line.starts_with("{\"") && !support::parse_json(support::valid_utf8(line)))
            ended_ = "the server sent broken JSON";
        else if (++stray_lines_ == max_stray_lines)
            ended_ = fmt::format("the server sent {} lines that are not JSON-RPC", stray_lines_);
    }

    void read_message(json::object message) {
        stray_lines_ = 0;
        if (!message.contains("method")) {
            ping_sent_at_.reset();
            if (waiting_request* request = find(any_field(message, "id")))
                request->outcome = read_response(std::move(message));
            return;
        }
        const reaction next = react_to(message);
        if (next.answer)
            send(*next.answer);
        if (!next.log_line.empty())
            log(next.log_line);
        if (const auto* call = find(next.progress_token); call && call->options.on_progress)
            call->options.on_progress(next.progress);
    }

    waiting_request* find(const json::value& id) {
        const auto found = std::ranges::find_if(
            waiting_, [&](const auto& request) { return request.id == id && !request.outcome; });
        return found == waiting_.end() ? nullptr : &*found;
    }

    void log(const std::string& line) {
        const std::string shown = server_.quoted(line);
        host_.log(log_level::info, shown);
        last_lines_.push_back(support::shorten(shown, kept_line_bytes));
        if (last_lines_.size() > kept_lines)
            last_lines_.pop_front();
    }

    services host_;
    const settings& server_;
    stream child_;

    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::list<waiting_request> waiting_;
    std::optional<std::string> ended_; ///< Why. Only the reader sets it.
    std::optional<clock::time_point> ping_sent_at_;
    bool is_hung_ = false;
    std::size_t stray_lines_ = 0;
    std::deque<std::string> last_lines_;

    std::jthread reader_{[this] { read_to_end(); }};
};

} // namespace

std::unique_ptr<connection> start_process(const services& host, const settings& server) {
    return std::make_unique<stdio_connection>(host, server);
}

} // namespace belay::mcp
