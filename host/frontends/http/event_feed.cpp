#include "frontends/http/event_feed.hpp"

#include "journal/reader.hpp"
#include "support/json/fields.hpp"
#include "support/text/text.hpp"

namespace belay::frontends {
namespace {

constexpr std::size_t max_queued_bytes = std::size_t{64} << 10;

/// Keeps proxies from closing an idle stream, and detects a disconnected client.
constexpr std::chrono::seconds heartbeat_interval{10};

class feed {
public:
    feed(server_exchange& client, session_table& sessions, std::string id, std::int64_t after,
         std::function<bool()> is_allowed, std::stop_token stop)
        : client_(client), sessions_(sessions), id_(std::move(id)), after_(after),
          is_allowed_(std::move(is_allowed)), stop_(std::move(stop)) {}

    task<void> run() {
        has_client_ = co_await client_.begin_events(stop_);
        bool is_complete = false;
        while (goes_on() && !is_complete) {
            const std::shared_ptr<live_session> live = sessions_.find(id_);
            if (live && !live->ended().raised())
                is_complete = co_await follow_live(*live);
            else
                is_complete = co_await follow_stored();
        }
        if (is_complete && has_client_)
            co_await client_.send_events("", stop_);
    }

private:
    bool goes_on() const { return has_client_ && !stop_.stop_requested(); }

    /// Whether the result has been sent.
    task<bool> follow_live(live_session& live) {
        is_behind_ = true;
        const auto reading = live.add_reader(std::bind_front(&feed::on_event, this));
        bool is_complete = false;
        while (goes_on() && !is_complete) {
            event_arrived_.lower();
            const bool has_result = !live.ending().empty();
            const bool has_ended = live.ended().raised();
            const bool was_behind = is_behind_;
            const std::uint64_t stored_before = stored_seen_;
            std::string bytes = std::exchange(queued_, {});
            // Flush first: if another server takes the session over, unstored events are lost.
            const result<void> flushed = co_await live.flush();
            if (!flushed) { // The stream is cut off, and the client can resume it.
                has_client_ = false;
                break;
            }
            co_await send(std::move(bytes));
            bool has_all = true;
            if (was_behind) {
                has_all = co_await send_stored();
                is_behind_ = !has_all || stored_seen_ != stored_before;
            }
            is_complete = has_result && has_all;
            if (has_ended && !is_complete)
                break;
            if (!is_complete && !(is_behind_ && has_all))
                co_await event_arrived_.wait(stop_, clock::now() + std::chrono::seconds(1));
        }
        live.remove_reader(reading);
        co_return is_complete;
    }

    /// One round. True if the session is over, and all of it has been sent.
    task<bool> follow_stored() {
        store::change_watcher changes(sessions_.stored().changes(), id_);
        const api_result<session_summary> view = co_await sessions_.describe(id_);
        if (view && std::exchange(id_, view->id) != view->id)
            co_return false;
        const bool has_all = co_await send_stored();
        if (view ? view->is_over() && has_all : view.error().status == 404)
            co_return true;
        co_await send("");
        co_await changes.wait(stop_);
        co_return false;
    }

    /// False if the store failed.
    task<bool> send_stored() {
        while (goes_on()) {
            const auto piece = co_await sessions_.stored().sessions().read(id_, position_);
            if (!piece || piece->lines.empty())
                co_return piece.has_value();
            position_ = piece->next;
            std::string bytes;
            for (const std::string_view line : support::split_lines(piece->lines))
                if (const auto event = journal::read_event(line))
                    bytes += frame(*event, line);
            co_await send(std::move(bytes));
            co_await async::yield();
        }
        co_return false;
    }

    /// With no bytes, it sends a heartbeat if one is due.
    task<void> send(std::string bytes) {
        has_client_ = has_client_ && is_allowed_();
        if (!has_client_ || (bytes.empty() && clock::now() < last_send_ + heartbeat_interval))
            co_return;
        if (bytes.empty())
            bytes = ":\n\n";
        last_send_ = clock::now();
        has_client_ = co_await client_.send_events(bytes, stop_);
    }

    void on_event(const journal::event& event) {
        event_arrived_.raise();
        stored_seen_ += event.stored ? 1 : 0;
        is_behind_ = is_behind_ || queued_.size() + event.line.size() > max_queued_bytes;
        if (!is_behind_)
            queued_ += frame(event.fields, event.line);
    }

    /// Nothing for an event that the client has had.
    std::string frame(const json::object& event, std::string_view line) {
        const std::int64_t seq = count_field(event, "seq", -1);
        if (seq >= 0 && seq <= after_)
            return {};
        after_ = std::max(after_, seq);
        return fmt::format("{}event: {}\ndata: {}\n\n", seq < 0 ? "" : fmt::format("id: {}\n", seq),
                           support::printable_line(text_field(event, "type")), line);
    }

    server_exchange& client_;
    session_table& sessions_;
    std::string id_;
    std::int64_t after_;
    std::function<bool()> is_allowed_;
    std::stop_token stop_;
    bool has_client_ = true;
    clock::time_point last_send_ = clock::now();
    std::int64_t position_ = 0;

    // For a session that runs here.
    std::string queued_;
    bool is_behind_ = true; // The next event has to come from the store.
    std::uint64_t stored_seen_ = 0;
    async::flag event_arrived_;
};

} // namespace

task<void> feed_events(server_exchange& client, session_table& sessions, std::string id,
                       std::int64_t after, std::function<bool()> is_allowed, std::stop_token stop) {
    feed events(client, sessions, std::move(id), after, std::move(is_allowed), std::move(stop));
    co_await events.run();
}

} // namespace belay::frontends
