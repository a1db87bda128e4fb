#include "store/import.hpp"

#include "journal/reader.hpp"
#include "journal/session_info.hpp"
#include "journal/writer.hpp"
#include "store/files/alert_records.hpp"
#include "store/files/file_outbox.hpp"
#include "store/postgres/connection.hpp"
#include "store/session_store.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

namespace belay::store {
namespace {

/// Notifications are copied only with their session, so a second import cannot bring back one that
/// has been delivered. The second field of a notification's id is its session.
constexpr const char* import_session_rows = R"(
    WITH session AS (
        INSERT INTO belay_sessions (id, is_served, lines, written)
        VALUES ($1, $2, $3, now() - make_interval(secs => $4))
        ON CONFLICT DO NOTHING
        RETURNING id),
    added AS (
        INSERT INTO belay_events
        SELECT session.id, given.number, given.line
        FROM session, unnest(string_to_array($5, E'\n')) WITH ORDINALITY AS given (line, number)),
    notifications AS (
        INSERT INTO belay_outbox (id)
        SELECT given.id FROM session, unnest(string_to_array($6, '/')) AS given (id)
        WHERE split_part(given.id, '.', 2) = session.id
        ON CONFLICT DO NOTHING)
    TABLE session)";

constexpr const char* has_line =
    "SELECT FROM belay_events WHERE session_id = $1 AND number = $2 AND line = $3";

constexpr const char* import_alert_rows = R"(
    WITH charges AS (
        INSERT INTO belay_charges (alert_id, seq, cost_usd)
        SELECT * FROM json_to_recordset($2) AS given (session_id text, seq bigint, cost_usd float8)
        ON CONFLICT DO NOTHING)
    INSERT INTO belay_alerts (id, key, prompt, sender, is_pending, attempts, shared_with, received)
    SELECT id, nullif(key, ''), prompt, sender, is_pending, attempts, nullif(shared_with, ''),
           to_timestamp(received_ms / 1000.0)
    FROM json_to_recordset($1) AS given (id text, key text, prompt text, sender text,
        is_pending boolean, attempts integer, shared_with text, received_ms bigint)
    ON CONFLICT DO NOTHING
    RETURNING id)";

/// False if the database has it already.
result<bool> import_session(postgres::connection& link, const stored_journal& file,
                            const std::set<std::string>& old_alert_sessions,
                            const std::vector<std::string>& outbox) {
    if (file.has_writer())
        return fail("another process is writing it");
    const result<std::string> text = journal::read_journal(file.location());
    if (!text)
        return text.error();
    std::vector<std::string_view> lines = support::split_lines(support::without_bom(*text));
    if (!lines.empty() && !text->ends_with('\n') && !journal::read_event(lines.back()))
        lines.pop_back(); // A crash tore it.
    std::erase_if(lines, [](std::string_view line) { return support::trim(line).empty(); });

    const json::object start = journal::read_first_start(file.location());
    const std::string id(text_field(start, "session_id"));
    if (lines.empty() || !is_session_id(id))
        return fail("it has no session_start with a valid session_id");
    const bool is_served =
        text_field(start, "origin") == journal::server_origin || old_alert_sessions.contains(id);
    auto stored = link.run(import_session_rows,
                           postgres::parameters(id, is_served, lines.size(), file.age().count(),
                                                fmt::to_string(fmt::join(lines, "\n")),
                                                fmt::to_string(fmt::join(outbox, "/"))));
    if (!stored)
        return stored.error();
    if (!stored->empty())
        return true;
    stored = link.run(has_line, postgres::parameters(id, lines.size(), lines.back()));
    if (!stored)
        return stored.error();
    if (stored->empty())
        return fail("the database has session {} with another history; prune it there first", id);
    return false;
}

result<std::size_t> import_alerts(postgres::connection& link, const std::filesystem::path& state) {
    if (journal::is_being_written(files::alerts_lock(state)))
        return fail("a server has it; stop that first");
    result<files::loaded_alerts> loaded = files::load_alerts(state);
    if (!loaded)
        return loaded.error();
    json::array alerts;
    for (const auto& [id, alert] : loaded->state.all()) {
        // Groups are not copied, so an alert whose leader is pending is grouped anew.
        const auto* leader = loaded->state.find(alert.shared_with);
        const bool regroups = leader && leader->is_pending;
        alerts.emplace_back(
            json::object{{"id", id},
                         {"key", alert.key},
                         {"prompt", alert.prompt},
                         {"sender", alert.sender},
                         {"is_pending", alert.is_pending || regroups},
                         {"attempts", alert.attempts},
                         {"shared_with", regroups ? "" : alert.shared_with},
                         {"received_ms", alert.received.time_since_epoch().count()}});
    }
    json::array charges;
    for (json::object& charge : loaded->charges_today) {
        charge["seq"] = -1 - std::ssize(charges); // Negative, so it cannot clash with an event's.
        charges.emplace_back(std::move(charge));
    }
    const auto added = link.run(import_alert_rows,
                                postgres::parameters(support::to_json_text(json::value(alerts)),
                                                     support::to_json_text(json::value(charges))));
    if (!added)
        return added.error();
    return added->size();
}

} // namespace

result<import_report> import_files(const address& target, const std::vector<std::string>& names) {
    const result<std::filesystem::path> state = journal::state_folder();
    const result<journal_list> journals = state ? find_journals({}, names) : state.error();
    if (!journals)
        return journals.error();
    const result<std::vector<std::string>> outbox = files::list_outbox(*state);
    if (!outbox)
        return outbox.error();
    result<postgres::connection> link = postgres::connection::open_and_migrate(target);
    if (!link)
        return link.error();

    import_report report;
    const std::set<std::string> old_alert_sessions = files::read_old_alert_sessions(*state);
    for (const auto& file : *journals) {
        if (const result<bool> is_new = import_session(*link, *file, old_alert_sessions, *outbox))
            ++(*is_new ? report.sessions : report.already_there);
        else
            report.problems.push_back(file->location() + ": " + is_new.error().message);
    }
    if (!names.empty())
        return report;
    // After the sessions, since a server may take a pending alert at once.
    if (const result<std::size_t> alerts = import_alerts(*link, *state))
        report.alerts = *alerts;
    else
        report.problems.push_back("the alert queue: " + alerts.error().message);
    return report;
}

} // namespace belay::store
