// One connection to PostgreSQL. Its calls block, and one thread at a time may make them.
#pragma once

#include "store/address.hpp"

#include <memory>
#include <vector>

struct pg_conn;
struct pg_result;

namespace belay::store::postgres {

/// Values as text. NULL is empty, and a boolean is "t" or "f".
using row = std::vector<std::string>;
using rows = std::vector<row>;

/// 0 for NULL.
double number_in(const std::string& value);

/// A statement's parameters, as text.
template <class... Values>
std::vector<std::string> parameters(const Values&... values) {
    return {fmt::format("{}", values)...};
}

class connection {
public:
    static result<connection> open(const address& where);

    /// The same, and brings the schema up to date.
    static result<connection> open_and_migrate(const address& where);

    /// One statement, with $1, $2 and so on.
    result<rows> run(const char* sql, const std::vector<std::string>& values);

    /// Any number of statements.
    result<rows> run_script(const char* sql);

    bool is_broken() const;
    int socket() const;

    /// The payloads of the notifications that have arrived. It does not block.
    result<std::vector<std::string>> take_notifications();

private:
    connection(pg_conn* opened, std::string name);
    result<rows> read_rows(pg_result* reply) const;
    failure last_failure() const;

    std::unique_ptr<pg_conn, void (*)(pg_conn*)> handle_;
    std::string name_;
};

} // namespace belay::store::postgres
