#include "frontends/mcp/server.hpp"

#include "async/read_some.hpp"
#include "async/waiting.hpp"
#include "frontends/mcp/protocol.hpp"
#include "runtime/session.hpp"
#include "support/json/json_text.hpp"
#include "support/wire/mcp_wire.hpp"

#include <algorithm>
#include <list>

namespace belay::frontends {
namespace {

constexpr std::size_t max_line_bytes = std::size_t{16} << 20;
constexpr std::size_t max_batch_size = 1000;
constexpr std::size_t max_open_calls = 256; // With more, the input waits.

/// The responses to one line, which go out together if it was a batch.
struct pending_line {
    bool is_batch = false;
    std::size_t unfinished = 1; ///< Its open calls, plus one while the line is being read.
    json::array responses;
};

struct pending_request {
    mcp_call request;
    std::shared_ptr<pending_line> line;
    std::string journal_id;
    int progress = 0;
    std::stop_source cancelled;
};

class server {
public:
    server(runtime::deployment& deployed, std::string_view version, mcp_channel client,
           const std::stop_token& stop)
        : deployed_(deployed), protocol_(deployed.policy(), version), client_(std::move(client)),
          stop_(stop, client_gone_.get_token()), running_(deployed.loop()) {}

    task<result<void>> run() {
        runtime::session_options options;
        options.watch = [this](const journal::event& event) { watch(event); };
        auto opened = runtime::session::open(deployed_, std::move(options));
        if (!opened)
            co_return opened.error();
        session_ = std::move(*opened);

        mcp::line_splitter splitter(max_line_bytes);
        for (bool has_ended = false; !has_ended;) {
            const std::string bytes = co_await async::read_some(client_.input, stop_.token());
            has_ended = bytes.empty();
            const auto lines = has_ended ? splitter.finish() : splitter.feed(bytes);
            for (const mcp::line_splitter::line& line : lines) {
                co_await wait_for_room();
                if (!stop_.token().stop_requested())
                    read_line(line);
            }
        }
        co_await running_.join();
        co_await session_->close(stop_.token());
        co_return result<void>();
    }

private:
    task<void> wait_for_room() {
        while (calls_.size() >= max_open_calls) {
            call_ended_.lower();
            co_await call_ended_.wait();
        }
    }

    void read_line(const mcp::line_splitter::line& text) {
        if (!text)
            return send(mcp::error(nullptr, mcp::error_code::invalid_request,
                                   fmt::format("the line is over {} MiB", max_line_bytes >> 20)));
        const auto message = support::parse_json(*text);
        if (!message)
            return send(mcp::error(nullptr, mcp::error_code::parse, message.error().message));

        const json::array* batch = message->if_array();
        if (batch && (batch->empty() || batch->size() > max_batch_size))
            return send(mcp::error(nullptr, mcp::error_code::invalid_request,
                                   fmt::format("a batch holds 1 to {} messages", max_batch_size)));
        const auto line = std::make_shared<pending_line>();
        line->is_batch = batch != nullptr;
        for (const json::value& one :
             batch ? std::span(batch->data(), batch->size()) : std::span(&*message, 1))
            take_step(protocol_.read(one), line);
        finish(*line);
    }

    void take_step(mcp_step step, const std::shared_ptr<pending_line>& line) {
        if (auto* response = std::get_if<json::object>(&step)) {
            line->responses.emplace_back(std::move(*response));
        } else if (const auto* cancellation = std::get_if<mcp_cancellation>(&step)) {
            if (pending_request* call = find_request(cancellation->id))
                call->cancelled.request_stop();
        } else if (auto* request = std::get_if<mcp_call>(&step)) {
            if (find_request(request->id))
                line->responses.emplace_back(mcp::error(
                    request->id, mcp::error_code::invalid_request, "a call with this id is open"));
            else
                open(std::move(*request), line);
        }
    }

    pending_request* find_request(const json::value& id) {
        const auto found = std::ranges::find_if(calls_, [&](const pending_request& call) {
            return call.request.id == id && !call.cancelled.stop_requested();
        });
        return found == calls_.end() ? nullptr : &*found;
    }

    void open(mcp_call request, const std::shared_ptr<pending_line>& line) {
        const auto call = calls_.emplace(calls_.end());
        call->request = std::move(request);
        call->line = line;
        call->journal_id = fmt::format("call_{}", ++calls_opened_);
        ++line->unfinished;
        running_.spawn(answer(call));
    }

    /// The session's scheduler orders the calls as they arrive here.
    task<void> answer(std::list<pending_request>::iterator call) {
        const async::either_stop stop(stop_.token(), call->cancelled.get_token());
        const model::tool_call proposed{call->journal_id, call->request.tool,
                                        std::move(call->request.arguments)};
        const gate::call_end end = co_await session_->call(proposed, stop.token());
        if (!call->cancelled.stop_requested())
            call->line->responses.emplace_back(protocol_.respond(call->request, end));
        finish(*call->line);
        calls_.erase(call);
        call_ended_.raise();
    }

    void watch(const journal::event& event) {
        if (event.type != event_type::tool_progress)
            return;
        const auto call = std::ranges::find(calls_, text_field(event.fields, "call_id"),
                                            &pending_request::journal_id);
        if (call != calls_.end() && !call->request.progress_token.is_null() &&
            !call->cancelled.stop_requested())
            send(mcp::notification("notifications/progress",
                                   {{"progressToken", call->request.progress_token},
                                    {"progress", ++call->progress},
                                    {"message", text_field(event.fields, "text")}}));
    }

    void finish(pending_line& line) {
        if (--line.unfinished > 0 || line.responses.empty())
            return;
        if (line.is_batch)
            send(std::move(line.responses));
        else
            send(line.responses.front());
    }

    void send(const json::value& message) {
        if (!client_.send(support::to_json_text(message)))
            client_gone_.request_stop();
    }

    runtime::deployment& deployed_;
    mcp_protocol protocol_;
    mcp_channel client_;
    std::stop_source client_gone_;
    async::either_stop stop_;
    std::list<pending_request> calls_; ///< In the order of their arrival.
    std::uint64_t calls_opened_ = 0;
    async::flag call_ended_;
    async::task_group running_;
    std::unique_ptr<runtime::session> session_;
};

} // namespace

task<result<void>> serve_mcp(runtime::deployment& deployed, std::string_view version,
                             mcp_channel client, std::stop_token stop) {
    server serving(deployed, version, std::move(client), stop);
    co_return co_await serving.run();
}

} // namespace belay::frontends
