// A read-only SQLite tool with a rate limit. ../rust has the same plugin in Rust.
#include <belay/typed.hpp>

#include <sqlite3.h>

#include <ctime>
#include <memory>

namespace {

struct settings {
    std::filesystem::path database;
    std::size_t max_per_minute = 30;
};
BELAY_DESCRIBE(settings, (database, .description = "The SQLite file.", .required = true),
               (max_per_minute, .description = "Queries in any 60 seconds of a session.",
                .minimum = 1))

struct query {
    std::string sql;
    int max_rows = 50;
};
BELAY_DESCRIBE(query, (sql, .description = "One SELECT statement.", .required = true),
               (max_rows, .minimum = 1, .maximum = 10000))

using database_handle = std::unique_ptr<sqlite3, int (*)(sqlite3*)>;
using statement_handle = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

/// Opening the file read-only is not enough: ATTACH and VACUUM INTO reach other files.
int only_reading(void*, int action, const char*, const char*, const char*, const char*) {
    const bool reads = action == SQLITE_SELECT || action == SQLITE_READ ||
                       action == SQLITE_FUNCTION || action == SQLITE_RECURSIVE;
    return reads ? SQLITE_OK : SQLITE_DENY;
}

int is_cancelled(void* call) {
    return static_cast<belay::tool_call*>(call)->stop_token().stop_requested() ? 1 : 0;
}

template <class Cell>
std::string line_of(sqlite3_stmt* statement, Cell cell) {
    std::string line;
    for (int column = 0; column < sqlite3_column_count(statement); ++column) {
        const auto* text = reinterpret_cast<const char*>(cell(statement, column));
        line.append(column > 0 ? "\t" : "").append(text ? text : "NULL");
    }
    return line;
}

belay::tool_result run_query(const settings& config, const query& input, belay::tool_call& call) {
    sqlite3* opened = nullptr;
    int status = sqlite3_open_v2(config.database.c_str(), &opened, SQLITE_OPEN_READONLY, nullptr);
    const database_handle database(opened, sqlite3_close);
    if (status != SQLITE_OK)
        return belay::tool_error(sqlite3_errmsg(opened));
    sqlite3_set_authorizer(opened, only_reading, nullptr);
    sqlite3_progress_handler(opened, 1000, is_cancelled, &call);

    sqlite3_stmt* prepared = nullptr;
    const char* rest = nullptr;
    if (sqlite3_prepare_v2(opened, input.sql.c_str(), -1, &prepared, &rest) != SQLITE_OK)
        return belay::tool_error(sqlite3_errmsg(opened));
    const statement_handle statement(prepared, sqlite3_finalize);
    if (!prepared || std::string_view(rest).find_first_not_of("; \t\r\n") != std::string::npos)
        return belay::tool_error("Give exactly one statement.");

    std::string text = line_of(prepared, sqlite3_column_name);
    for (int rows = 0; (status = sqlite3_step(prepared)) == SQLITE_ROW; ++rows) {
        if (rows == input.max_rows)
            return {.content = text + "\n[more rows]"};
        text.append("\n").append(line_of(prepared, sqlite3_column_text));
    }
    if (status != SQLITE_DONE)
        return belay::tool_error(sqlite3_errmsg(opened));
    return {.content = text};
}

belay::verdict limit_rate(const settings& config, belay::pre_tool_use& event) {
    if (!event.is_own_tool("sql_query"))
        return {};
    const std::time_t now = std::time(nullptr);
    auto recent = belay::field_or<std::vector<std::time_t>>(event.state(), "recent");
    std::erase_if(recent, [now](std::time_t time) { return time <= now - 60; });
    if (recent.size() >= config.max_per_minute)
        return belay::deny("too many queries in one minute");
    recent.push_back(now);
    return {.state_if_run = {{"recent", belay::json::value_from(recent)}}};
}

void setup(belay::instance& plugin) {
    const auto config = belay::parse<settings>(plugin.config());
    belay::add_tool<query>(
        plugin,
        {.name = "sql_query", .description = "Query the database.", .risk = belay::risk::read},
        std::bind_front(run_query, config));
    plugin.on_pre_tool_use(std::bind_front(limit_rate, config), {.non_blocking = true});
}

} // namespace

BELAY_PLUGIN(.name = "sql", .version = "1.0.0", .description = "Reads a SQLite database.",
             .config_schema = belay::schema_of<settings>(), .setup = setup)
