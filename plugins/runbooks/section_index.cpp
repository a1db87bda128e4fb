#include "section_index.hpp"

#include "terms.hpp"

#include <sqlite3.h>

#include <stdexcept>

namespace belay::runbooks {
namespace {

/// A statement whose parameters are text.
class statement {
public:
    statement(sqlite3* database, const char* sql,
              std::initializer_list<std::string_view> values = {})
        : database_(database), prepared_(nullptr, sqlite3_finalize) {
        sqlite3_stmt* prepared = nullptr;
        check(sqlite3_prepare_v2(database, sql, -1, &prepared, nullptr));
        prepared_.reset(prepared);
        int position = 0;
        for (const std::string_view value : values)
            check(sqlite3_bind_text64(prepared, ++position, value.data(), value.size(),
                                      SQLITE_TRANSIENT, SQLITE_UTF8));
    }

    /// True if there is a row.
    bool step() { return check(sqlite3_step(prepared_.get())) == SQLITE_ROW; }

    std::string text(int column) const {
        const auto* bytes = static_cast<const char*>(sqlite3_column_blob(prepared_.get(), column));
        return {bytes, bytes + sqlite3_column_bytes(prepared_.get(), column)};
    }

private:
    int check(int code) const {
        if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE)
            throw std::runtime_error(std::string("SQLite: ") + sqlite3_errmsg(database_));
        return code;
    }

    sqlite3* database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> prepared_;
};

sqlite3* open_in_memory() {
    sqlite3* database = nullptr;
    sqlite3_open(":memory:", &database); // The first statement reports a failure.
    return database;
}

} // namespace

section_index::section_index() : database_(open_in_memory(), sqlite3_close) {
    for (const char* sql :
         {"CREATE TABLE sections (id INTEGER PRIMARY KEY, file, heading, body, line INTEGER)",
          "CREATE INDEX by_file ON sections (file)",
          "CREATE VIRTUAL TABLE terms USING fts5 (name, title, words,"
          " tokenize = 'porter unicode61 remove_diacritics 2')"})
        statement(database_.get(), sql).step();
}

void section_index::replace(const std::string& file, const std::vector<section>& sections) {
    const auto run = [&](const char* sql, std::initializer_list<std::string_view> values = {}) {
        statement(database_.get(), sql, values).step();
    };
    const std::string name = index_terms(file.substr(0, file.rfind('.')));
    run("SAVEPOINT file");
    run("DELETE FROM terms WHERE rowid IN (SELECT id FROM sections WHERE file = ?)", {file});
    run("DELETE FROM sections WHERE file = ?", {file});
    for (const section& each : sections) {
        run("INSERT INTO sections VALUES (NULL, ?, ?, ?, ?)",
            {file, each.heading, each.body, std::to_string(each.line)});
        run("INSERT INTO terms (rowid, name, title, words) VALUES (last_insert_rowid(), ?, ?, ?)",
            {name, index_terms(each.heading), index_terms(each.body)});
    }
    run("RELEASE file");
}

std::vector<found_section> section_index::search(std::string_view query, std::size_t limit) const {
    const std::string expression = match_expression(query);
    if (expression.empty())
        return {};
    statement rows(database_.get(),
                   "SELECT file, heading, body, line FROM terms JOIN sections ON id = terms.rowid"
                   " WHERE terms MATCH ? ORDER BY bm25(terms, 4, 4, 1), file, id LIMIT ?",
                   {expression, std::to_string(limit)});
    std::vector<found_section> found;
    while (rows.step())
        found.push_back({rows.text(0), {rows.text(1), rows.text(2), std::stoul(rows.text(3))}});
    return found;
}

} // namespace belay::runbooks
