#include "store/postgres/postgres_sessions.hpp"

#include "async/blocking.hpp"
#include "async/time_slice.hpp"
#include "journal/reader.hpp"
#include "journal/writer.hpp"
#include "store/postgres/postgres_writer.hpp"
#include "support/json/json_text.hpp"

namespace belay::store::postgres {
namespace {

constexpr const char* create_session_row = R"(
    INSERT INTO belay_sessions (id, lease, lease_until) VALUES ($1, $2, now() + $3::interval)
    ON CONFLICT (id) DO UPDATE SET lease = $2 WHERE belay_sessions.lease = $2
    RETURNING id)";

constexpr const char* take_session = R"(
    UPDATE belay_sessions SET lease = $2, lease_until = now() + $3::interval, approvals = '[]'
    WHERE id = $1 AND is_served AND (lease = $2 OR NOT belay_is_held(lease_until))
    RETURNING lines)";

/// The sessions with ids from $1 to $2, except the id $3.
constexpr const char* select_statuses = R"(
    SELECT id, belay_is_held(lease_until), approvals,
           (SELECT line FROM belay_events WHERE session_id = id AND number = 1),
           (SELECT line FROM belay_events
            WHERE session_id = id AND number = lines AND starts_with(line, '{"type":"result"'))
    FROM belay_sessions
    WHERE is_served AND id BETWEEN $1 AND $2 AND id <> $3
    ORDER BY id DESC LIMIT $4)";

/// Lines after number $2: at most $3, and none that would begin past $4 bytes.
constexpr const char* select_lines = R"(
    SELECT line FROM (
        SELECT number, line,
               sum(octet_length(line)) OVER (ORDER BY number) - octet_length(line) AS start
        FROM belay_events WHERE session_id = $1 AND number > $2 ORDER BY number LIMIT $3) AS next
    WHERE start < $4 ORDER BY number)";

constexpr const char* select_approvals = R"(
    SELECT approvals FROM belay_sessions
    WHERE lease IS NOT NULL AND belay_is_held(lease_until) AND approvals <> '[]' ORDER BY id)";

constexpr const char* send_command = R"(
    INSERT INTO belay_commands (id, lease, command)
    SELECT $1, lease, $3 FROM belay_sessions WHERE id = $2 AND belay_is_held(lease_until)
    ON CONFLICT (id) DO UPDATE SET command = $3
    RETURNING pg_notify('belay', $4))";

/// Skips commands older than $2: their senders have given up. A command is given until it has a
/// reply, since the rows may not arrive.
constexpr const char* take_commands = R"(
    UPDATE belay_commands SET is_taken = true
    WHERE lease = ANY (string_to_array($1, ',')) AND reply IS NULL
      AND sent > now() - $2::interval
    RETURNING id, command)";

constexpr const char* send_reply =
    "UPDATE belay_commands SET reply = $2 WHERE id = $1 RETURNING pg_notify('belay', id)";

/// No row means that the session's run ended before its server took the command.
constexpr const char* select_reply = R"(
    WITH withdrawn AS (
        DELETE FROM belay_commands AS command
        WHERE id = $1 AND NOT is_taken AND NOT EXISTS (
            SELECT FROM belay_sessions WHERE lease = command.lease AND belay_is_held(lease_until))
        RETURNING id)
    SELECT reply FROM belay_commands WHERE id = $1 AND id NOT IN (TABLE withdrawn))";

/// Longer than a lease, so that the sender learns if the server has died.
constexpr std::chrono::seconds reply_timeout{12};

json::object object_in(const std::string& text) {
    auto parsed = journal::read_event(text);
    return parsed ? std::move(*parsed) : json::object();
}

json::array array_in(const std::string& text) {
    auto parsed = support::parse_json(text, 2 * support::max_json_depth);
    return parsed && parsed->is_array() ? std::move(parsed->get_array()) : json::array();
}

session_status status_in(const row& columns) {
    session_status status{columns[0], columns[1] == "t"};
    if (status.has_writer)
        status.approvals = array_in(columns[2]);
    const json::object start = object_in(columns[3]);
    status.workspace = text_field(start, "workspace");
    status.result = object_in(columns[4]);
    return status;
}

session_error not_running() {
    return {session_error::cause::missing, "the session is not running"};
}

session_error runs_elsewhere() {
    return {session_error::cause::busy, "another server runs the session"};
}

} // namespace

task<session_result<open_session>> postgres_sessions::create(std::string id) {
    const std::string lease = new_token();
    const result<rows> made =
        co_await shared_.database.run(create_session_row, id, lease, lease_length);
    if (!made)
        co_return session_error::unavailable(made.error());
    if (made->empty())
        co_return runs_elsewhere();
    co_return open_session{id, std::make_unique<postgres_writer>(shared_, id, lease, 0)};
}

task<session_result<open_session>> postgres_sessions::reopen(std::string id) {
    if (!is_session_id(id))
        co_return session_error::missing(id);
    const std::string lease = new_token();
    const result<rows> taken = co_await shared_.database.run(take_session, id, lease, lease_length);
    if (!taken)
        co_return session_error::unavailable(taken.error());
    if (taken->empty()) {
        const session_result<session_status> found = co_await status(id);
        co_return found ? runs_elsewhere() : found.error();
    }
    const auto lines = static_cast<std::int64_t>(number_in(taken->front()[0]));
    open_session opened{id, std::make_unique<postgres_writer>(shared_, id, lease, lines)};
    result<journal::contents> stored = co_await read_whole(id);
    if (!stored) {
        co_await opened.writer->close();
        co_return session_error::unavailable(stored.error());
    }
    opened.stored = std::move(*stored);
    co_return opened;
}

task<session_result<session_status>> postgres_sessions::status(std::string id) {
    if (!is_session_id(id))
        co_return session_error::missing(id);
    const result<rows> found = co_await shared_.database.run(select_statuses, id, id, "", 1);
    if (!found)
        co_return session_error::unavailable(found.error());
    if (found->empty())
        co_return session_error::missing(id);
    co_return status_in(found->front());
}

task<result<std::vector<session_status>>> postgres_sessions::list(std::string before,
                                                                  std::size_t limit) {
    if (before.empty())
        before = "~"; // It sorts after every id.
    const result<rows> found =
        co_await shared_.database.run(select_statuses, "", before, before, limit);
    if (!found)
        co_return found.error();
    std::vector<session_status> page;
    async::time_slice slice;
    for (const row& columns : *found) {
        page.push_back(status_in(columns));
        co_await slice.yield_if_used_up();
    }
    co_return page;
}

task<result<journal_piece>> postgres_sessions::read(std::string id, std::int64_t position) {
    constexpr int max_lines = 500;
    constexpr int max_bytes = 256 << 10;
    const result<rows> found =
        co_await shared_.database.run(select_lines, id, position, max_lines, max_bytes);
    if (!found)
        co_return found.error();
    journal_piece piece{"", position + std::ssize(*found)};
    for (const row& line : *found)
        piece.lines.append(line[0]).push_back('\n');
    co_return piece;
}

task<result<json::array>> postgres_sessions::approvals() {
    const result<rows> found = co_await shared_.database.run(select_approvals);
    if (!found)
        co_return found.error();
    json::array all;
    for (const row& session : *found)
        for (json::value& waiting : array_in(session[0]))
            all.push_back(std::move(waiting));
    co_return all;
}

task<session_result<json::object>> postgres_sessions::forward(std::string id,
                                                              json::object command) {
    const std::string command_id = new_token();
    const std::string text = support::to_json_text(command);
    change_watcher replies(shared_.changes, command_id);
    const result<rows> sent =
        co_await shared_.database.run(send_command, command_id, id, text, commands_topic);
    if (!sent)
        co_return session_error::unavailable(sent.error());
    if (sent->empty())
        co_return not_running();
    for (const auto deadline = clock::now() + reply_timeout; clock::now() < deadline;) {
        co_await replies.wait(std::stop_token());
        const result<rows> reply = co_await shared_.database.run(select_reply, command_id);
        if (reply && reply->empty())
            co_return not_running();
        if (reply && !reply->front()[0].empty())
            co_return object_in(reply->front()[0]);
    }
    co_return session_error::unavailable(
        fail("the server that runs the session did not answer; check the session's state"));
}

task<void> postgres_sessions::serve_commands(std::stop_token stop) {
    async::task_group running(shared_.loop);
    change_watcher commands(shared_.changes, commands_topic);
    std::map<std::string, clock::time_point> started;
    while (!stop.stop_requested()) {
        co_await commands.wait(stop);
        const std::string tokens = shared_.leases.list();
        if (tokens.empty() || !handle_)
            continue;
        const result<rows> taken =
            co_await shared_.database.run(take_commands, tokens, lease_length);
        for (const row& command : taken ? *taken : rows())
            if (started.emplace(command[0], clock::now()).second)
                running.spawn(run_command(command[0], object_in(command[1])));
        std::erase_if(started, [](const auto& command) {
            return command.second + std::chrono::minutes(1) < clock::now();
        });
    }
    co_await running.join();
}

task<result<journal::contents>> postgres_sessions::read_whole(std::string id) {
    std::string text;
    for (std::int64_t position = 0;;) {
        const result<journal_piece> piece = co_await read(id, position);
        if (!piece)
            co_return piece.error();
        if (piece->lines.empty())
            break;
        text += piece->lines;
        position = piece->next;
    }
    if (text.empty())
        co_return journal::contents();
    const std::function<journal::contents()> examine = [&text] { return journal::examine(text); };
    journal::contents stored = co_await async::compute_blocking(examine);
    if (const result<void> fit = journal::check_can_continue("session " + id, stored); !fit)
        co_return fit.error();
    co_return stored;
}

task<void> postgres_sessions::run_command(std::string command_id, json::object command) {
    const json::object reply = co_await handle_(std::move(command));
    const std::string text = support::to_json_text(reply);
    static_cast<void>(co_await shared_.run_with_retries(send_reply, command_id, text));
}

} // namespace belay::store::postgres
