// Streamable HTTP: a POST for each message, read on the thread that sent it.
#include "connection.hpp"
#include "http_body.hpp"

#include "support/json/json_text.hpp"
#include "support/text/ascii.hpp"
#include "support/time/sleep.hpp"

#include <belay/http.hpp>

namespace belay::mcp {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds best_effort_timeout{700};
constexpr milliseconds time_to_answer_ping{5000};
constexpr milliseconds skip_ping_window{1000};
constexpr milliseconds min_retry_delay{50};
constexpr unsigned default_retry_ms = 1000;

/// False if the request's time ran out first.
bool pause(milliseconds delay, const request_options& options) {
    const auto time = std::min<clock::duration>(delay, options.deadline - clock::now());
    return support::sleep_for(time, options.stop) && clock::now() < options.deadline;
}

rpc_failure abandoned() {
    return {rpc_failure::kind::abandoned, "the server did not answer in time"};
}

class http_connection : public connection {
public:
    http_connection(const services& host, const settings& server) : host_(host), server_(server) {}

    ~http_connection() override {
        if (!session_.empty() && !has_expired_)
            deliver(prepare("DELETE"), {.deadline = clock::now() + best_effort_timeout});
    }

    void notify(const json::object& message, const request_options& options) override {
        deliver(post(message), options);
    }

    /// A call is never sent twice, so a session that may have expired is tried with a ping.
    bool is_healthy(const std::stop_token& stop) override {
        if (!session_.empty() && !has_expired_ && clock::now() > skip_ping_until_.load()) {
            const rpc_result pong =
                request("ping", {}, {.stop = stop, .deadline = clock::now() + time_to_answer_ping});
            if (!pong && pong.error().how != rpc_failure::kind::rejected && !stop.stop_requested())
                has_expired_ = true;
        }
        return !has_expired_;
    }

private:
    rpc_result exchange(const json::object& request, const request_options& options) override {
        const json::value& id = request.at("id");
        const std::string_view method = text_field(request, "method");
        http_request first = post(request);
        first.headers.insert(options.headers.begin(), options.headers.end());

        http_body body;
        rpc_result outcome = await_response(first, id, body, options);
        if (outcome && method == "initialize")
            session_ = body.header("mcp-session-id");
        else if (!session_.empty() && is_session_refused(body, outcome))
            return expire(outcome.error());
        if (revision != modern_revision && !outcome &&
            outcome.error().how == rpc_failure::kind::lost)
            outcome = resume(std::move(outcome), id, std::move(body), options);

        skip_ping_until_ = outcome ? clock::now() + skip_ping_window : clock::time_point();
        // Under the modern revision, closing the stream cancels the call.
        if (!outcome && outcome.error().how == rpc_failure::kind::abandoned &&
            method == "tools/call" && revision != modern_revision)
            notify(cancellation(id), {.deadline = clock::now() + best_effort_timeout});
        return outcome;
    }

    /// The protocol says 404, and the reference servers say 400.
    static bool is_session_refused(const http_body& body, const rpc_result& outcome) {
        return body.status() == 404 ||
               (body.status() == 400 &&
                support::lower_case(outcome.error().message).find("session") != std::string::npos);
    }

    rpc_failure expire(const rpc_failure& cause) {
        has_expired_ = true;
        return {rpc_failure::kind::not_run,
                cause.how == rpc_failure::kind::rejected
                    ? fmt::format("the server has ended the session ({})", cause.message)
                    : "the server has ended the session"};
    }

    /// A legacy server may close a stream early, and give the rest to a GET.
    rpc_result resume(rpc_result outcome, const json::value& id, http_body body,
                      const request_options& options) {
        std::string last_id;
        unsigned retry_ms = default_retry_ms;
        while (!outcome && outcome.error().how == rpc_failure::kind::lost && body.is_success()) {
            if (!body.events().last_id().empty())
                last_id = body.events().last_id();
            if (last_id.empty() || !body.can_be_resumed())
                break;
            retry_ms = body.events().retry_ms().value_or(retry_ms);
            if (!pause(std::max(milliseconds(retry_ms), min_retry_delay), options))
                return abandoned();
            http_request rest = prepare("GET");
            rest.headers["Last-Event-ID"] = last_id;
            body = http_body();
            outcome = await_response(rest, id, body, options);
            if (!outcome && outcome.error().how != rpc_failure::kind::abandoned &&
                !body.is_success())
                return rpc_failure{rpc_failure::kind::lost,
                                   "the server's reply broke off, and could not be "
                                   "resumed: " +
                                       outcome.error().message};
        }
        return outcome;
    }

    rpc_result await_response(const http_request& sent, const json::value& id, http_body& body,
                              const request_options& options) {
        const stream exchange = open_http(host_, sent);
        const std::stop_callback on_stop(options.stop, [&exchange] { exchange.close(); });
        while (true) {
            const auto [kind, bytes] = exchange.read(time_left(options));
            if (options.stop.stop_requested() || clock::now() >= options.deadline)
                return abandoned();
            if (kind == stream::part::failed)
                return rpc_failure{rpc_failure::kind::lost, bytes};
            if (kind == stream::part::head) {
                body.begin(bytes);
                continue;
            }
            auto messages = kind == stream::part::end ? body.finish() : body.feed(bytes);
            if (!messages)
                return rpc_failure{rpc_failure::kind::lost, messages.error().message};
            for (json::object& message : *messages) {
                if (message.contains("method"))
                    react(react_to(message), id, options);
                else if (body.is_response_to(id, message))
                    return read_response(std::move(message));
            }
            if (kind == stream::part::end)
                return body.unanswered();
        }
    }

    void react(const reaction& next, const json::value& id, const request_options& options) {
        if (next.answer)
            notify(*next.answer, options);
        if (!next.log_line.empty())
            host_.log(log_level::info, server_.quoted(next.log_line));
        if (next.progress_token == id && options.on_progress)
            options.on_progress(next.progress);
    }

    /// Returns once the server has received the message. The reply is ignored.
    void deliver(const http_request& sent, const request_options& options) const {
        const stream exchange = open_http(host_, sent);
        const std::stop_callback on_stop(options.stop, [&exchange] { exchange.close(); });
        exchange.read(time_left(options));
    }

    static milliseconds time_left(const request_options& options) {
        return std::chrono::ceil<milliseconds>(options.deadline - clock::now());
    }

    http_request prepare(std::string method) const {
        // A tool may be silent for as long as its call's deadline allows.
        http_request made{.method = std::move(method),
                          .url = server_.url,
                          .headers = server_.headers,
                          .timeout = std::chrono::days(7)};
        made.headers["Accept"] = "application/json, text/event-stream";
        if (!revision.empty())
            made.headers["MCP-Protocol-Version"] = revision;
        if (!session_.empty())
            made.headers["Mcp-Session-Id"] = session_;
        return made;
    }

    http_request post(const json::object& message) const {
        http_request made = prepare("POST");
        made.headers["Content-Type"] = "application/json";
        made.body = support::to_json_text(message);
        if (revision != modern_revision)
            return made;
        made.headers["Mcp-Method"] = text_field(message, "method");
        if (const json::object& params = object_field(message, "params"); params.contains("name"))
            made.headers["Mcp-Name"] = header_value(text_field(params, "name"));
        return made;
    }

    services host_;
    const settings& server_;
    std::string session_; ///< Set by the handshake.
    std::atomic<bool> has_expired_ = false;
    std::atomic<clock::time_point> skip_ping_until_{};
};

} // namespace

std::unique_ptr<connection> open_session(const services& host, const settings& server) {
    return std::make_unique<http_connection>(host, server);
}

} // namespace belay::mcp
