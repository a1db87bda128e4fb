#include "frontends/http/event_feed.hpp"

#include "journal/reader.hpp"
#include "support/json/fields.hpp"
#include "support/text/text.hpp"

namespace belay::frontends {
namespace {

constexpr std::size_t max_queued_bytes = std::size_t{64} << 10;

/// Keeps proxies from closing a quiet stream, and finds out a client that has gone.
constexpr std::chrono::seconds heartbeat_interval{10};

class feed {
public:
    feed(stored_session stored, std::int64_t after) : stored_(std::move(stored)), after_(after) {}

    void on_event(const journal::event& event) {
        news_.raise();
        is_behind_ = is_behind_ || queued_.size() + event.line.size() > max_queued_bytes;
        if (!is_behind_)
            enqueue(event.fields, event.line);
    }

    /// What there is to send now. Nothing means that the client has had all so far.
    std::string take() {
        news_.lower();
        while (is_behind_ && queued_.empty()) {
            const std::string lines = stored_.next_lines();
            is_behind_ = !lines.empty();
            for (const std::string_view line : support::split_lines(lines))
                if (const auto event = journal::read_event(line))
                    enqueue(*event, line);
        }
        return std::exchange(queued_, {});
    }

    async::flag& news() { return news_; }

private:
    void enqueue(const json::object& event, std::string_view line) {
        if (const std::int64_t seq = count_field(event, "seq", -1); seq >= 0) {
            if (seq <= after_)
                return;
            after_ = seq;
            queued_ += fmt::format("id: {}\n", seq);
        }
        queued_ += fmt::format("event: {}\ndata: {}\n\n",
                               support::printable_line(text_field(event, "type")), line);
    }

    stored_session stored_;
    std::int64_t after_;
    std::string queued_;
    bool is_behind_ = true;
    async::flag news_;
};

} // namespace

task<void> feed_events(exchange& client, stored_session stored, std::shared_ptr<live_session> live,
                       std::int64_t after, std::stop_token stop) {
    feed events(std::move(stored), after);
    live_session::readers::iterator reading;
    if (live)
        reading = live->add_reader(std::bind_front(&feed::on_event, &events));

    bool goes_on = co_await client.begin_events(stop);
    while (goes_on) {
        std::string bytes = events.take();
        if (bytes.empty() && live && !live->ended().raised()) {
            const async::wait_end end =
                co_await events.news().wait(stop, clock::now() + heartbeat_interval);
            if (end == async::wait_end::raised)
                continue;
            bytes = ":\n\n";
        }
        const bool sent = co_await client.send_events(bytes, stop);
        goes_on = sent && !bytes.empty();
        co_await async::yield();
    }
    if (live)
        live->remove_reader(reading);
}

} // namespace belay::frontends
