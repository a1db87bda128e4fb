#include "store/postgres/connection.hpp"

#include "store/postgres/libpq.hpp"
#include "support/text/text.hpp"

#include <array>
#include <charconv>

namespace belay::store::postgres {
namespace {

/// Migration N upgrades the schema to version N. Never change one that has been released.
constexpr std::array migrations{
#include "schema_1.sql.inc"
};

/// The lock makes servers that start together take turns, and the timeout frees it if one hangs.
constexpr const char* begin_migration = R"(
    BEGIN;
    SET LOCAL idle_in_transaction_session_timeout = '10s';
    SELECT pg_advisory_xact_lock(hashtext('belay_schema'));
    CREATE TABLE IF NOT EXISTS belay_schema (version integer PRIMARY KEY))";

result<std::size_t> read_version(connection& link) {
    const result<rows> found = link.run_script("SELECT max(version) FROM belay_schema");
    if (!found)
        return found.error();
    return static_cast<std::size_t>(number_in(found->at(0).at(0)));
}

result<void> migrate(connection& link, const address& where) {
    // Read first, so that a role that may not change the schema can use one that is current.
    if (const auto version = read_version(link); version && *version == migrations.size())
        return {};
    const result<rows> begun = link.run_script(begin_migration);
    const result<std::size_t> version = begun ? read_version(link) : begun.error();
    if (!version)
        return version.error();
    if (*version > migrations.size())
        return fail("{} has schema version {}, and this Belay knows only {}; upgrade Belay",
                    where.name, *version, migrations.size());
    std::string script;
    for (std::size_t step = *version; step < migrations.size(); ++step)
        script += fmt::format("{}\nINSERT INTO belay_schema VALUES ({});\n", migrations.at(step),
                              step + 1);
    if (const result<rows> done = link.run_script((script + "COMMIT").c_str()); !done)
        return done.error();
    return {};
}

} // namespace

double number_in(const std::string& value) {
    double number = 0;
    std::from_chars(value.data(), value.data() + value.size(), number);
    return number;
}

connection::connection(pg_conn* opened, std::string name)
    : handle_(opened, libpq().finish), name_(std::move(name)) {}

result<connection> connection::open(const address& where) {
    // The URL, given as `dbname`, overrides the settings before it.
    const std::pair<const char*, const char*> settings[]{{"fallback_application_name", "belay"},
                                                         {"connect_timeout", "5"},
                                                         {"keepalives_idle", "10"},
                                                         {"tcp_user_timeout", "15000"},
                                                         {"password", where.password.c_str()},
                                                         {"dbname", where.url.c_str()},
                                                         {"client_encoding", "UTF8"},
                                                         {nullptr, nullptr}};
    std::vector<const char*> keys;
    std::vector<const char*> values;
    for (const auto& [key, value] : settings) {
        keys.push_back(key);
        values.push_back(value);
    }
    connection link(libpq().connectdbParams(keys.data(), values.data(), 1), where.name);
    if (link.is_broken())
        return link.last_failure();
    libpq().setNoticeProcessor(link.handle_.get(), [](void*, const char*) {}, nullptr);
    const char* encoding = libpq().parameterStatus(link.handle_.get(), "server_encoding");
    if (encoding && std::string_view(encoding) != "UTF8")
        return fail("{} has the encoding {}; create the database with ENCODING 'UTF8'", where.name,
                    encoding);
    return link;
}

result<connection> connection::open_and_migrate(const address& where) {
    result<connection> link = open(where);
    if (const result<void> migrated = link ? migrate(*link, where) : link.error(); !migrated)
        return migrated.error();
    return link;
}

result<rows> connection::run(const char* sql, const std::vector<std::string>& values) {
    std::vector<const char*> texts;
    for (const std::string& value : values) {
        if (value.find('\0') != value.npos) // libpq would cut it there.
            return fail("{}: a text with a NUL byte cannot be stored", name_);
        texts.push_back(value.c_str());
    }
    return read_rows(libpq().execParams(handle_.get(), sql, static_cast<int>(texts.size()), nullptr,
                                        texts.data(), nullptr, nullptr, 0));
}

result<rows> connection::run_script(const char* sql) {
    return read_rows(libpq().exec(handle_.get(), sql));
}

bool connection::is_broken() const {
    return libpq().status(handle_.get()) != CONNECTION_OK;
}

int connection::socket() const {
    return libpq().socket(handle_.get());
}

result<std::vector<std::string>> connection::take_notifications() {
    if (libpq().consumeInput(handle_.get()) == 0)
        return last_failure();
    std::vector<std::string> payloads;
    while (PGnotify* notification = libpq().notifies(handle_.get())) {
        payloads.emplace_back(notification->extra);
        libpq().freemem(notification);
    }
    return payloads;
}

result<rows> connection::read_rows(pg_result* reply) const {
    const std::unique_ptr<PGresult, void (*)(PGresult*)> owned(reply, libpq().clear);
    const ExecStatusType status = libpq().resultStatus(reply);
    if (status != PGRES_TUPLES_OK && status != PGRES_COMMAND_OK)
        return last_failure();
    rows found(libpq().ntuples(reply));
    for (int index = 0; index < std::ssize(found); ++index)
        for (int column = 0; column < libpq().nfields(reply); ++column)
            found[index].emplace_back(libpq().getvalue(reply, index, column));
    return found;
}

// Only the first line: the others can quote a session's text.
failure connection::last_failure() const {
    const std::string_view message = libpq().errorMessage(handle_.get());
    return fail("{}: {}", name_, support::trim(message.substr(0, message.find('\n'))));
}

} // namespace belay::store::postgres
