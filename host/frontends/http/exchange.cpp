#include "frontends/http/exchange.hpp"

#include "support/json/json_text.hpp"

namespace belay::frontends {
namespace {

constexpr std::string_view common_headers =
    "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n";

} // namespace

response response::of(int status, const json::object& fields) {
    response made{status, support::to_json_text(fields) + '\n'};
    if (status == 429 || status == 503)
        made.headers = "Retry-After: 5\r\n";
    return made;
}

response response::of(const problem& failed) {
    return of(failed.status, {{"error", failed.message}});
}

server_exchange::server_exchange(net::connection& link, std::string& unparsed,
                                 const client_limits& limits,
                                 std::function<void()> on_authenticated)
    : link_(link), unparsed_(unparsed), limits_(limits),
      on_authenticated_(std::move(on_authenticated)), parser_(limits.max_body_bytes) {}

task<bool> server_exchange::read_head(std::stop_token stop) {
    const auto deadline = clock::now() + limits_.timeout;
    api_result<bool> whole = parser_.feed_head(unparsed_);
    while (whole && !*whole) {
        const api_result<void> more = co_await read_more(deadline, stop);
        if (!more)
            co_return false;
        whole = parser_.feed_head(unparsed_);
    }
    if (whole)
        co_return true;
    response refusal = response::of(whole.error());
    co_await respond(std::move(refusal), stop);
    co_return false;
}

task<api_result<std::string>> server_exchange::read_body(std::stop_token stop) {
    const auto deadline = clock::now() + limits_.timeout;
    api_result<bool> whole = parser_.feed_body(unparsed_);
    if (whole && !*whole && head().expects_continue) {
        const std::vector<std::string_view> interim(1, "HTTP/1.1 100 Continue\r\n\r\n");
        co_await write(interim, stop);
    }
    while (whole && !*whole) {
        const api_result<void> more = co_await read_more(deadline, stop);
        if (!more)
            co_return more.error();
        whole = parser_.feed_body(unparsed_);
    }
    if (!whole)
        co_return whole.error();
    co_return parser_.take_body();
}

task<void> server_exchange::respond(response whole, std::stop_token stop) {
    status_ = whole.status;
    // Close after 400, 401 or 413: unread bytes must not be parsed as a request.
    const bool goes_on = head().keeps_alive && parser_.is_done() && status_ != 400 &&
                         status_ != 401 && status_ != 413;
    const std::string start =
        fmt::format("HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\n{}{}{}\r\n",
                    status_, reason_phrase(status_), whole.content_type, whole.body.size(),
                    common_headers, whole.headers, goes_on ? "" : "Connection: close\r\n");
    std::vector<std::string_view> pieces(1, start);
    if (head().method != "HEAD")
        pieces.emplace_back(whole.body);
    const bool sent = co_await write(std::move(pieces), stop);
    keeps_alive_ = goes_on && sent;
}

task<bool> server_exchange::begin_events(std::stop_token stop) {
    status_ = 200;
    const std::string start =
        fmt::format("HTTP/1.1 200 OK\r\nContent-Type: text/event-stream; charset=utf-8\r\n{}{}"
                    "X-Accel-Buffering: no\r\nConnection: close\r\n\r\n",
                    common_headers, head().takes_chunks ? "Transfer-Encoding: chunked\r\n" : "");
    const std::vector<std::string_view> pieces(1, start);
    co_return co_await write(pieces, stop);
}

task<bool> server_exchange::send_events(std::string_view bytes, std::stop_token stop) {
    const std::string size = fmt::format("{:x}\r\n", bytes.size());
    std::vector<std::string_view> pieces;
    if (head().takes_chunks)
        pieces = {size, bytes, "\r\n"};
    else if (!bytes.empty())
        pieces = {bytes};
    co_return co_await write(std::move(pieces), stop);
}

task<api_result<void>> server_exchange::read_more(clock::time_point deadline,
                                                  std::stop_token stop) {
    co_await async::yield(); // Reads from a fast client never suspend, so yield here.
    const net::timeouts timeouts{stop, limits_.timeout, deadline};
    auto count = co_await link_.read(unparsed_, timeouts);
    if (!count && !link_.is_quiet()) // Data is waiting: the delay was ours, not the client's.
        count = co_await link_.read(unparsed_, timeouts);
    if (!count && count.error().kind == net::http_failure::cause::timed_out)
        co_return problem{408, "the request did not come in time (--client-timeout)"};
    if (!count || *count == 0)
        co_return problem{400, "the request was cut short"};
    co_return api_result<void>();
}

task<bool> server_exchange::write(std::vector<std::string_view> pieces, std::stop_token stop) {
    const net::timeouts timeouts{stop, limits_.timeout};
    const auto written = co_await link_.write(std::move(pieces), timeouts);
    co_return written.has_value();
}

} // namespace belay::frontends
